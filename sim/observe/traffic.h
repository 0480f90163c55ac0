/* What a request costs the memory system. */
#ifndef WARPSIM_OBSERVE_TRAFFIC_H
#define WARPSIM_OBSERVE_TRAFFIC_H

#include "exec/request.h"

enum { SECTOR_BYTES = 32 };

uint32_t count_sectors(const struct request *r);
/* The lanes whose address an earlier lane has too. */
uint32_t count_repeats(const struct request *r);
uint32_t count_conflicts(const struct request *r);

/* The passes of a shared request without conflicts. */
uint32_t fewest_passes(const struct request *r);

/* A pattern costs the same wherever it starts at the same place within a `unit`. */
static inline uint32_t cost_of(struct request *r, uint32_t (*count)(const struct request *),
                               uint32_t unit) {
    if (r->cost < 0 || r->cost_at != r->first % unit) {
        r->cost = (int32_t)count(r);
        r->cost_at = r->first % unit;
    }
    return (uint32_t)r->cost;
}

/* The distinct sectors of global memory that it touches. */
static inline uint32_t sectors_of(struct request *r) {
    return cost_of(r, count_sectors, SECTOR_BYTES);
}

/* Its passes through shared memory, beyond the fewest possible. */
static inline uint32_t bank_conflicts(struct request *r) {
    return cost_of(r, count_conflicts, 4);
}

/* A bulk copy runs here in pieces of 16 bytes, and on a GPU in whole lines of the cache. So a piece
 * counts only where it starts a `unit`. */
static inline bool counts_as(const struct request *r, uint32_t unit) {
    return !(r->step->in->flags & F_BULK) || r->first % unit == 0;
}

#endif
