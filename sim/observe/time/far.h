/* The caches that blocks share, and the memory behind them. Blocks pass through in their order.
 *
 * The second cache holds a line if few enough others have been used since. So it needs only a stamp
 * for each line of an allocation, and a count of lines that goes on from launch to launch.
 */
#ifndef WARPSIM_OBSERVE_TIME_FAR_H
#define WARPSIM_OBSERVE_TIME_FAR_H

#include "observe/time/near.h"

/* A block's cycles of each resource beyond its first cache, and what it moved there. */
struct haul {
    double port, l2, dram_read, dram_write;
    double atomic_port, atomic_l2, atomic_turns;
    double trips, trip_cycles, lone_trip_cycles; /* the last as if each trip were for one line */
    double l1_hits, l2_sectors, l2_hits, dram_bytes, lines_counted;
};

/* The cycles that a line's sectors cost, by the set of them. */
struct tariff {
    double port_read, port_write, l2_read, l2_write, l2_part_write, dram_read, dram_write;
};

/* For one attempt at a launch. */
struct far {
    struct own own;
    struct tariff tariffs[1 << SECTORS_PER_LINE];
    uint32_t kept_lines, lost_lines;
    bool may_fail;
    const struct figures *f;
    uint32_t *count, count_at_start; /* of the device's second cache */
    VEC(struct changed_line) changed;
    VEC(struct allocation *) used;
    struct allocation *recent;
    uint64_t *l1; /* by multiprocessor and line: what earlier blocks have left there */
    uint32_t l1_lines, multiprocessors;
    double *turns; /* nanoseconds of atomics, by group of lines and then by line */
};

/* `l1_lines` is 0 if no multiprocessor gets a second block. */
struct far far_new(const struct own *own, uint32_t *count, uint32_t l1_lines, bool may_fail);
struct haul far_block(struct far *far, uint64_t block, const struct touch *touches, size_t count);
/* Accounts for the lines that blocks which did not run would have used. */
void far_skip(struct far *far, double lines);
/* The cycles of the atomics that must wait for each other at the busiest place. */
double far_busiest_atomics(const struct far *far);
/* Without `keep`, the cache is as it was. */
void far_end(struct far *far, bool keep);

/* A copy or a fill leaves these bytes in the second cache. */
void far_pass_through(const struct own *own, uint32_t *count, struct allocation *a, uint64_t start,
                      uint64_t bytes);

#endif
