/* A resource that pieces of work share over time, such as a copy engine. The first to ask is served
 * first, and later ones get what it leaves. */
#ifndef WARPSIM_OBSERVE_TIME_POOL_H
#define WARPSIM_OBSERVE_TIME_POOL_H

#include "base/util.h"
#include "include/libwarpsim/record.h"

struct pool {
    VEC(struct stage) stages;
};

/* Books work that would take `seconds` and `share` of the resource if it were alone. No later call
 * asks for a time before `past`. */
struct span pool_book(struct pool *pool, double past, double earliest, double seconds,
                      double share);

#endif
