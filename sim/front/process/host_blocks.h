/* The blocks that the program has from malloc, new and their like, with their exact sizes. */
#ifndef WARPSIM_FRONT_PROCESS_HOST_BLOCKS_H
#define WARPSIM_FRONT_PROCESS_HOST_BLOCKS_H

#include "base/util.h"

struct host_block {
    uintptr_t start;
    size_t bytes;
};

/* Blocks from before this call stay unknown. */
void host_blocks_watch(void);
/* Its start is 0 if the address is in no known block. */
struct host_block host_block_at(uintptr_t address);

#endif
