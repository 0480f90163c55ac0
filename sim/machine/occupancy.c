#include "machine/occupancy.h"

/* Registers are shared out among four schedulers, and handed to a warp 8 to a thread at a time. */
enum { SCHEDULERS = 4, REGISTER_STEP = 8, SHARED_STEP = 128 };

uint32_t kernel_thread_bound(const struct program *p) {
    uint32_t bound = p->module->functions.at[p->routines.at[0].function].max_threads;
    return bound ? MIN(bound, MAX_BLOCK_THREADS) : MAX_BLOCK_THREADS;
}

static uint32_t warps_by_registers(const struct card *card, const struct program *p) {
    uint32_t each = LANES * (uint32_t)round_up(MAX(p->assembled.registers, 1), REGISTER_STEP);
    return card->registers / SCHEDULERS / each * SCHEDULERS;
}

uint32_t kernel_max_threads(const struct card *card, const struct program *p) {
    return MIN(kernel_thread_bound(p), LANES * warps_by_registers(card, p));
}

uint32_t kernel_max_dynamic(const struct card *card, const struct kernel *kernel,
                            const struct program *p) {
    return kernel->max_dynamic_shared ? kernel->max_dynamic_shared
                                      : card->block_shared_bytes - p->shared_bytes;
}

uint64_t shared_taken(const struct card *card, const struct program *p, size_t dynamic_shared) {
    return round_up(p->shared_bytes + dynamic_shared + card->block_shared_reserved, SHARED_STEP);
}

struct occupancy occupancy_of(const struct card *card, const struct program *p, uint64_t threads,
                              size_t shared) {
    if (!threads || threads > kernel_max_threads(card, p) || shared > card->block_shared_limit)
        return (struct occupancy){0};
    uint32_t warps = (uint32_t)round_up(threads, LANES) / LANES;
    const uint64_t fit[CAP_COUNT] = {[CAP_THREADS] = card->threads / LANES / warps,
                                     [CAP_BLOCKS] = card->blocks,
                                     [CAP_REGISTERS] = warps_by_registers(card, p) / warps,
                                     [CAP_SHARED] = card->shared_bytes /
                                                    MAX(shared_taken(card, p, shared), 1)};
    enum cap cap = CAP_THREADS;
    for (enum cap other = CAP_THREADS; other < CAP_COUNT; other++)
        cap = fit[other] < fit[cap] ? other : cap;
    return (struct occupancy){(uint32_t)fit[cap], cap};
}
