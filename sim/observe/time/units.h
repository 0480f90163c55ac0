/* The terms of the timing model. Time is in cycles of a multiprocessor. */
#ifndef WARPSIM_OBSERVE_TIME_UNITS_H
#define WARPSIM_OBSERVE_TIME_UNITS_H

#include "include/libwarpsim/card.h"
#include "include/libwarpsim/record.h"

#include <math.h>

/* The first limits are units that instructions keep busy. Each scheduler has its own of those
 * before BOUND_L1. The multiprocessor has those before BOUND_L2, and the card the rest. */
enum { SCHEDULERS = 4, UNITS = BOUND_BLOCKS, RESOURCES = BOUND_LATENCY };
enum { LINE_BYTES = 128, SECTORS_PER_LINE = 4 };

/* What a block asks of the card. */
struct load {
    double alone;           /* its life with a multiprocessor to itself, and idle memory */
    double busy[RESOURCES]; /* cycles of each resource */
};

/* Where two limits meet, a kernel is slower than either alone would make it: their times add up as
 * powers. The exponent is called a knee; the larger it is, the better the two overlap. */
static inline double raised(double time, double knee) {
    return time > 0 ? pow(time, knee) : 0;
}

#endif
