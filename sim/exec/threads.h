/* A running block as listeners see it. It runs its warps in turn; a warp's lanes are grouped into
 * paths, each at one instruction of one call frame. */
#ifndef WARPSIM_EXEC_THREADS_H
#define WARPSIM_EXEC_THREADS_H

#include "exec/frame.h"
#include "exec/launch.h"

enum { BARRIERS = 16 };

enum path_state { RUNNABLE, YIELDED, AT_COLLECTIVE, AT_BARRIER };

struct path {
    struct frame *frame;
    uint32_t mask, pc;
    enum path_state state;
    uint32_t barrier;
};

struct warp {
    struct block *block;
    uint32_t number, first_thread; /* within the block */
    uint32_t alive, path_count, polls;
    uint64_t cycles;    /* since its block began, where time is modelled */
    uint32_t followers; /* the listeners that hear each instruction, a bit for each slot */
    struct path paths[LANES];
    uint32_t thread_index[3][LANES];
};

struct barrier {
    uint32_t arrived, expected, votes; /* expected is 0 for "every thread" */
};

struct block {
    struct launch *launch;
    struct worker *worker; /* the host thread that runs it */
    uint32_t worker_number;
    uint64_t number;
    bool next_follows; /* the same worker goes on to the very next block */
    uint64_t executed; /* warp instructions, those that go lane by lane counting for more */
    uint32_t index[3], threads_alive;
    struct warp *warps;
    struct barrier barriers[BARRIERS];
    uint8_t *shared;
    struct audience audience;
};

#define EACH_WARP(each, block)                                                                     \
    for (struct warp *each = (block)->warps; (each) < (block)->warps + (block)->launch->warps;     \
         (each)++)
#define EACH_PATH(each, warp)                                                                      \
    for (struct path *each = (warp)->paths; (each) < (warp)->paths + (warp)->path_count; (each)++)

/* One instruction on its way through one warp. */
struct step {
    struct warp *warp;
    struct frame *frame;
    const struct inst *in;
    uint32_t mask;
};

/* The instructions from `first` up to `end`, run by the same lanes. */
struct stretch {
    struct warp *warp;
    uint32_t first, end;
    uint32_t lanes, threads; /* a mask, and its count */
    bool jumps;              /* some of them leave by the last instruction */
};

/* Lanes that have met. Each array is by lane. */
struct meeting {
    const struct step *step;
    const uint32_t *members; /* the mask that it gave */
    const uint32_t *sources; /* of a shuffle: the lane whose value it got */
    uint32_t from_absent;    /* the lanes whose source took no part */
};

static inline struct launch *launch_of(const struct step *s) {
    return s->warp->block->launch;
}

static inline uint32_t pc_of(const struct step *s) {
    return (uint32_t)(s->in - launch_of(s)->program->code.at);
}

/* A barrier that waits for a given number of threads, and not for all. */
static inline bool is_counted_barrier(const struct inst *in) {
    return in->sources - in->results == 2;
}

/* Moves some of a path's lanes to a new one. */
static inline struct path *path_split(struct warp *warp, struct path *path, uint32_t lanes) {
    if (lanes == path->mask)
        return path;
    struct path *part = &warp->paths[warp->path_count++];
    *part = *path;
    part->mask = lanes;
    path->mask &= ~lanes;
    return part;
}

#endif
