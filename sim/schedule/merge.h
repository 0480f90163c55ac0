/* Hands what listeners say of each finished block back to them in the order of the blocks,
 * whichever worker ran it and whenever. */
#ifndef WARPSIM_SCHEDULE_MERGE_H
#define WARPSIM_SCHEDULE_MERGE_H

#include "exec/threads.h"

#include <pthread.h>

struct merger {
    struct launch *launch;
    pthread_mutex_t lock;
    uint64_t next_block, batches_ahead;
    struct map ahead; /* by first block: batches that wait for earlier ones */
    bool busy;        /* a worker is merging, and will look for more */
};

/* Announces a block's end, and adds the listeners' summaries to `summaries`. */
enum verdict merger_summarise(struct block *block, text_buffer *summaries);
/* Takes over the summaries of the blocks from `first` up to `end`. */
void merger_add(struct merger *merger, uint64_t first, uint64_t end, text_buffer *summaries);
/* Drops what follows a block that never ended. */
void merger_end(struct merger *merger);

#endif
