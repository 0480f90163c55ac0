/* What a host thread needs to run blocks. Listeners have no use for it. */
#ifndef WARPSIM_EXEC_WORKER_H
#define WARPSIM_EXEC_WORKER_H

#include "exec/threads.h"

struct printed {
    uint64_t block;
    char *text;
};

struct worker {
    struct launch *launch;
    uint32_t number;
    struct frame_pool frames;
    struct request *requests; /* by a memory instruction's `target` */
    uint64_t patterns;
    VEC(struct printed) printed;
    uint8_t (*stages)[STAGE_BYTES]; /* of matrix instructions: for sources, and for results */

    /* Signs that its threads only wait for each other. */
    uint64_t idle_polls, last_polled;
    bool progress;

    /* Called once a block has run more than `busy_after` instructions. */
    uint64_t busy_after;
    void (*on_busy)(struct worker *);

    /* Once `stopped`, the executor returns after the instruction in hand. */
    bool stopped, start_again;
    enum fault fault;
    uint64_t fault_block;
    struct finding last_words; /* a finding that was made side by side */
};

static inline struct worker *worker_of(const struct step *s) {
    return s->warp->block->worker;
}

static inline void worker_obeys(struct worker *w, enum verdict verdict) {
    if (verdict == START_AGAIN)
        w->stopped = w->start_again = true;
}

/* Call before anything whose result may depend on the order of the blocks. False if they run side
 * by side, and then the launch starts again. */
static inline bool in_fixed_order(struct worker *w) {
    worker_obeys(w, is_side_by_side(w->launch) ? START_AGAIN : GO_ON);
    return !is_side_by_side(w->launch);
}

/* Ends the launch. */
static inline void worker_fails(struct worker *w, enum fault fault) {
    w->stopped = true;
    w->fault = fault;
}

enum { POLLS_PER_TURN = 64, IDLE_POLL = 16 };

/* Notes a read that a thread may be waiting on. */
static inline void warp_polled(struct warp *warp, uint64_t address, bool changed_memory) {
    struct worker *w = warp->block->worker;
    bool idle = !changed_memory && address == w->last_polled;
    w->last_polled = address;
    w->idle_polls += idle;
    warp->polls += idle ? IDLE_POLL : 1;
}

#endif
