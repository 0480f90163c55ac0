/* A block's life: its warps take turns until all have ended. */
#ifndef WARPSIM_EXEC_BLOCK_H
#define WARPSIM_EXEC_BLOCK_H

#include "exec/worker.h"

/* One struct serves block after block. */
struct block *block_new(struct worker *w);
/* `keep`: whether the attempt counts. */
void block_free(struct block *block, bool keep);
void block_start(struct block *block, uint64_t number);
/* Runs until the block ends, which gives true; or until it seems to wait for another block, or its
 * worker has stopped. */
bool block_run(struct block *block);

#endif
