/* Runs blocks through the card's multiprocessors, each of which holds a few at a time.
 *
 * Resident blocks all slow down by one factor. It follows from how much of each resource they would
 * use at full speed: about 1 while there is room, and the overload once there is none.
 */
#ifndef WARPSIM_OBSERVE_TIME_WAVES_H
#define WARPSIM_OBSERVE_TIME_WAVES_H

#include "observe/time/units.h"

#include <stddef.h>

struct seating {
    uint32_t multiprocessors, blocks; /* the second on each of the first */
    double memory_knee, unit_knee;
};

struct waves {
    double cycles;
    double resident; /* the mean number of blocks on a multiprocessor that has any */
};

/* A load may stand for several blocks that follow each other in one seat. */
struct waves waves_run(const struct load *loads, size_t count, struct seating seating);
/* The cycles of blocks that are all alike. */
double waves_of_equals(const struct load *load, double count, struct seating seating);

#endif
