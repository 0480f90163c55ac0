#include "machine/occupancy.h"

uint32_t kernel_max_threads(const struct program *p) {
    uint32_t bound = p->module->functions.at[p->routines.at[0].function].max_threads;
    return bound ? MIN(bound, MAX_BLOCK_THREADS) : MAX_BLOCK_THREADS;
}

uint32_t kernel_max_dynamic(const struct card *card, const struct kernel *kernel,
                            const struct program *p) {
    return kernel->max_dynamic_shared ? kernel->max_dynamic_shared
                                      : card->block_shared_bytes - p->shared_bytes;
}

uint32_t blocks_per_multiprocessor(const struct card *card, const struct program *p,
                                   uint64_t threads, size_t shared) {
    if (!threads || threads > kernel_max_threads(p) || shared > card->block_shared_limit)
        return 0;
    uint64_t by_threads = card->threads / round_up(threads, LANES);
    uint64_t by_memory = card->shared_bytes / MAX(p->shared_bytes + shared, 1);
    return (uint32_t)MIN(MIN(by_threads, by_memory), card->blocks);
}
