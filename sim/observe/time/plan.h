/* A kernel as the timing model sees it: pieces of straight machine code, each reduced to what it
 * keeps busy and to the points at which it starts a load or waits for one. */
#ifndef WARPSIM_OBSERVE_TIME_PLAN_H
#define WARPSIM_OBSERVE_TIME_PLAN_H

#include "observe/time/costs.h"

/* A loop that the assembler unrolls does this many turns at once. */
enum { COPIES = 4 };
enum { BATCHES = 8 };

/* An access instruction. Each has a slot for what a request turned out to need, and for when its
 * value arrives; in an unrolled loop, one for each copy. */
struct site {
    uint32_t slot;
    uint8_t bytes;   /* more than in the PTX where neighbours are merged, and 0 for those */
    bool is_uniform; /* the assembler knows that all lanes have one address */
    bool adds_one;
};

struct beat {
    float after;             /* cycles since the beat before */
    bool waits;              /* for the value; otherwise the load starts */
    uint32_t request, value; /* slots */
};

/* Instructions in the order in which they are issued. */
struct tune {
    double busy[UNITS];
    uint32_t first_beat, end_beat;
    float tail; /* cycles after the last beat */
};

struct piece {
    uint32_t first, end; /* instructions */
    struct tune once, unrolled;
    bool is_unrolled, ends_in_branch;
};

struct plan {
    struct cost *costs; /* by instruction */
    struct site *sites; /* by instruction */
    uint32_t *piece_of; /* by instruction */
    VEC(struct piece) pieces;
    VEC(struct beat) beats;
    uint8_t *batches; /* by slot: the loads of a piece that are in flight together share a number */
    uint32_t slots;
    uint8_t *shows; /* by instruction: a bit for CAUSE_DOUBLE or CAUSE_SLOW_MATH, if it is a sign of
                       it */
};

#endif
