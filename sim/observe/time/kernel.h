/* Gathers a launch's blocks as they end, and gives its time. */
#ifndef WARPSIM_OBSERVE_TIME_KERNEL_H
#define WARPSIM_OBSERVE_TIME_KERNEL_H

#include "machine/occupancy.h"
#include "observe/time/far.h"
#include "observe/time/pace.h"
#include "observe/time/waves.h"

/* What a block hands on. A `struct paced` for each version follows, and then its touches. */
struct block_summary {
    struct outflow outflow;
    bool stores;
};

/* The launch as it is, or without one cause of slowness. */
struct version {
    enum cause without;
    const struct plan *plan;
    struct load *loads; /* each for one block, or for a few neighbours in a large grid */
    struct load total;
};

/* Sums over blocks, for the profile. */
struct totals {
    double l1_sectors, l1_hits, l2_sectors, l2_hits, dram_bytes;
    double dram_read, dram_write, lines_counted;
    double even_alone; /* a block's life, if its warps had equal shares of its work */
};

struct kernel_model {
    const struct launch *launch;
    const struct card *card;
    struct occupancy occupancy;
    struct crowd crowd;
    struct far far;
    struct version versions[WARP_CAUSES];
    uint32_t version_count;
    size_t load_count;
    struct totals totals;
    uint64_t next_block;
    VEC(struct sampled_block) window; /* with --sample: the blocks since the last gap */
};

/* `l2_count` is that of the launch's device. */
void kernel_model_start(struct kernel_model *k, const struct own *own, const struct launch *launch,
                        uint32_t *l2_count);
void kernel_model_add_version(struct kernel_model *k, const struct plan *plan, enum cause without);
void kernel_model_add(struct kernel_model *k, uint64_t block, const void *summary, size_t bytes);
/* Call once all blocks have been added. */
void kernel_model_close(struct kernel_model *k);
void kernel_model_free(struct kernel_model *k, bool keep);

struct seating kernel_seating(const struct kernel_model *k);
struct waves kernel_waves(const struct kernel_model *k, const struct version *version);
/* With the time that it takes to start a launch. */
double kernel_seconds(const struct kernel_model *k, double cycles);
/* Fills in the cycles that each limit alone would need, and returns the one that binds. */
enum bound kernel_limits(const struct kernel_model *k, double cycles[BOUND_COUNT]);

#endif
