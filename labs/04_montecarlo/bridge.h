// How the driver, which is C, reaches the student's CUDA. Arrays are device memory, with one
// entry for each thread of `blocks` blocks. Nothing here waits for the device.
#ifndef MONTECARLO_BRIDGE_H
#define MONTECARLO_BRIDGE_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

struct bridge_generator {
    size_t state_bytes;
    void (*seed)(void *states, uint64_t seed, const struct share *shares, int blocks);
    // Thread t draws counts[t] more samples, and adds its hits to hits[t].
    void (*sample)(void *states, const uint32_t *counts, uint64_t *hits, int blocks);
};

extern const struct bridge_generator bridge_xorwow, bridge_warp, bridge_mwc;

extern const sum_kernel bridge_sum_shared, bridge_sum_shuffled;

// The MWC64X state that a seed stands for.
uint64_t bridge_mwc_origin(uint64_t seed);

struct share bridge_share_of(uint64_t samples, int thread, int threads);
void bridge_two_passes(sum_kernel kernel, struct reduction r, cudaEvent_t start, cudaEvent_t stop);
struct estimate bridge_estimate_pi(uint64_t hits, uint64_t samples);

#ifdef __cplusplus
}
#endif

#endif
