/* One worker's share of a launch: blocks side by side with other workers, all blocks in order, or a
 * sample of them. */
#ifndef WARPSIM_SCHEDULE_RUNNER_H
#define WARPSIM_SCHEDULE_RUNNER_H

#include "exec/worker.h"
#include "schedule/merge.h"

/* Where the runners of a launch get their blocks, and hand in the results. */
struct supply {
    _Atomic uint64_t next_block;
    uint64_t runners;
    struct merger merger;
};

struct runner {
    struct worker worker;
    struct supply *supply;
    VEC(struct block *) blocks;
    text_buffer summaries;
    uint64_t stalled_state; /* a hash of the registers when its threads last seemed stuck */
};

/* Returns when no block is left, or the worker has stopped. */
void runner_run(struct runner *runner);

#endif
