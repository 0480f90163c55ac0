// Compiles the student's file, with the given kernels that call into it, for the driver.
// Every name defined after the #include starts with "bridge", to keep clear of the student's.
#include "bridge.h"

#include "montecarlo.cu"

// WarpStandard's tables, by David B. Thomas.
__device__ int bridge_q0[32] = {29, 24, 5,  23, 14, 26, 11, 31, 9,  3,  1,  28, 0, 2, 22, 20,
                                18, 15, 27, 13, 10, 16, 8,  17, 25, 12, 19, 30, 7, 6, 4,  21};
__device__ int bridge_q1[32] = {5, 14, 28, 24, 19, 13, 0, 17, 11, 20, 7,  10, 6,  15, 2,  9,
                                8, 23, 4,  30, 12, 25, 3, 21, 26, 27, 31, 18, 22, 16, 29, 1};
__device__ int bridge_z[32] = {0, 1, 0, 1, 1, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0,
                               0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 0, 1};

__device__ struct warp_lane bridge_lane(uint32_t word) {
    int lane = threadIdx.x % 32;
    return {word, bridge_q0[lane], bridge_q1[lane], bridge_z[lane]};
}

__global__ void bridge_sample_warp(uint32_t *words, const uint32_t *counts, uint64_t *hits) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    struct warp_lane me = bridge_lane(words[t]);
    uint32_t count = counts[t], found = 0;
    // The others need a lane's word, so it goes on stepping when it has all its samples.
    for (uint32_t i = 0; __any_sync(ALL_LANES, i < count); i++) {
        uint32_t x = warp_next(&me);
        uint32_t y = warp_next(&me);
        found += i < count && words_hit(x, y);
    }
    words[t] = me.word;
    hits[t] += found;
}

__global__ void bridge_seed_mwc(uint64_t *states, uint64_t origin, const struct share *shares) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    states[t] = mwc_seek(origin, shares[t].first);
}

__global__ void bridge_sample_mwc(uint64_t *states, const uint32_t *counts, uint64_t *hits) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    uint64_t state = states[t];
    uint32_t count = counts[t], found = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t x = mwc_next(&state);
        uint32_t y = mwc_next(&state);
        found += words_hit(x, y);
    }
    states[t] = state;
    hits[t] += found;
}

// From 1 to MWC_M - 1: the generator never leaves the states 0 and MWC_M.
uint64_t bridge_mwc_origin(uint64_t seed) {
    return ((uint64_t)seed_word(seed, 0) << 32 | seed_word(seed, 1)) % (MWC_M - 1) + 1;
}

const struct bridge_generator bridge_xorwow = {
    sizeof(curandState),
    [](void *states, uint64_t seed, const struct share *, int blocks) {
        seed_xorwow<<<blocks, THREADS>>>((curandState *)states, seed);
    },
    [](void *states, const uint32_t *counts, uint64_t *hits, int blocks) {
        sample_xorwow<<<blocks, THREADS>>>((curandState *)states, counts, hits);
    },
};

const struct bridge_generator bridge_warp = {
    sizeof(uint32_t),
    [](void *states, uint64_t seed, const struct share *, int blocks) {
        seed_warps((uint32_t *)states, blocks * THREADS, seed);
    },
    [](void *states, const uint32_t *counts, uint64_t *hits, int blocks) {
        bridge_sample_warp<<<blocks, THREADS>>>((uint32_t *)states, counts, hits);
    },
};

const struct bridge_generator bridge_mwc = {
    sizeof(uint64_t),
    [](void *states, uint64_t seed, const struct share *shares, int blocks) {
        bridge_seed_mwc<<<blocks, THREADS>>>((uint64_t *)states, bridge_mwc_origin(seed), shares);
    },
    [](void *states, const uint32_t *counts, uint64_t *hits, int blocks) {
        bridge_sample_mwc<<<blocks, THREADS>>>((uint64_t *)states, counts, hits);
    },
};

const sum_kernel bridge_sum_shared = sum_shared;
const sum_kernel bridge_sum_shuffled = sum_shuffled;

struct share bridge_share_of(uint64_t samples, int thread, int threads) {
    return share_of(samples, thread, threads);
}

void bridge_two_passes(sum_kernel kernel, struct reduction r, cudaEvent_t start, cudaEvent_t stop) {
    two_passes(kernel, r, start, stop);
}

struct estimate bridge_estimate_pi(uint64_t hits, uint64_t samples) {
    return estimate_pi(hits, samples);
}
