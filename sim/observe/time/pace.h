/* How long a block takes with a multiprocessor to itself. Each warp plays the tunes of the pieces
 * that it runs; at a barrier all wait for the slowest, or for the unit that they keep busiest. */
#ifndef WARPSIM_OBSERVE_TIME_PACE_H
#define WARPSIM_OBSERVE_TIME_PACE_H

#include "observe/time/near.h"

/* A time, and how many misses of the first cache it has waited for one after another. Where they
 * are served is known only later, when the blocks before this one have been through the caches. */
struct lapse {
    double cycles, trips;
};

struct warp_pace {
    struct lapse now;
    double unit_free;   /* when its earlier requests have had their passes */
    double busy[UNITS]; /* since the last barrier */
};

/* A finished block. */
struct paced {
    struct lapse waiting; /* if no unit were ever busy */
    struct lapse life;
    double mean_warp; /* like waiting.cycles, for the mean warp and not the slowest */
    double busy[UNITS];
};

struct pace {
    const struct plan *plan;
    const struct figures *f;
    enum cause without;
    uint32_t warp_count;
    struct warp_pace *warps;
    struct lapse *values; /* by warp and slot: when a load's value arrives */
    uint64_t *stalls;     /* by slot, if wanted: the cycles spent waiting for it */
    struct paced so_far;
};

/* One run of a piece by a warp. */
struct turn {
    const struct need *needs; /* by slot; only those with this `serial` were made */
    uint64_t serial;
    uint32_t warp, threads;
    bool jumps;
};

struct pace pace_new(const struct plan *plan, const struct figures *figures, enum cause without,
                     uint32_t warps);
void pace_block_starts(struct pace *pace);
void pace_play(struct pace *pace, const struct tune *tune, const struct turn *turn);
void pace_barrier(struct pace *pace);
struct paced pace_block_ends(struct pace *pace);
void pace_free(struct pace *pace);

static inline const struct price *price_of(const struct pace *pace, const struct need *need) {
    return need->cause == pace->without ? &need->mended : &need->as_is;
}

/* The tune has counted its first pass. */
static inline void pace_request(struct pace *pace, uint32_t warp, const struct need *need) {
    pace->warps[warp].busy[need->unit] +=
        price_of(pace, need)->busy - (need->unit == BOUND_L1) * pace->f->pass_interval;
}

#endif
