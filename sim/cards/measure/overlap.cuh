// How well waiting and working overlap, among the warps of a block and among blocks. Each is
// measured where the two would take the same time.
#pragma once

#include "near_memory.cuh"

enum { BURST = 32 };

// A burst of arithmetic on one value.
__device__ inline float burst(float v) {
    float part[4] = {v, v + 1, v + 2, v + 3};
    for (int k = 0; k < BURST - 6; k++)
        part[k % 4] = fmaf(part[k % 4], part[k % 4], v);
    return part[0] + part[1] + part[2] + part[3];
}

// Each warp in turn follows a chain of loads, and works.
__global__ void warps_wait_and_work(const unsigned *zeros, unsigned zero, int steps) {
    const char *base = zeros_in<SHARED>(zeros);
    unsigned at = threadIdx.x % 32 * 4;
#pragma unroll 1
    for (int i = 0; i < steps; i++) {
        for (int k = 0; k < 4; k++)
            at = *(const unsigned *)(base + at);
        at = __float_as_uint(burst(__uint_as_float(at))) & zero;
    }
    keep(at);
}

// Each block starts, waits for one line of memory, and works.
__global__ void blocks_wait_and_work(const unsigned *zeros, unsigned lines, int bursts) {
    float v = __uint_as_float(zeros[blockIdx.x * 40503u % lines * (size_t)32]);
#pragma unroll 1
    for (int i = 0; i < bursts; i++)
        v = burst(v);
    keep(v);
}

static double warp_knee(const unsigned *zeros) {
    auto turn = [&](int blocks, int warps) {
        return cycles_per_step(
            1000, [&](int n) { warps_wait_and_work<<<blocks, 32 * warps>>>(zeros, 0, n); });
    };
    double waiting = turn(1, 4), working = turn(full_grid(), 8) * 4 / warps_per_multiprocessor();
    int each = std::clamp((int)round(waiting / working), 2, 8);
    return knee_of(turn(1, 4 * each), waiting, each * working, working);
}

static double block_knee(const unsigned *zeros, size_t bytes) {
    const int resident = gpu.maxThreadsPerMultiProcessor / 256, all = gpu.sharedMemPerBlockOptin;
    must(cudaFuncSetAttribute(blocks_wait_and_work, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              all));
    auto each_block = [&](int bursts, int shared) {
        return cycles_per_step(4000, [&](int n) {
            blocks_wait_and_work<<<n * gpu.multiProcessorCount, 256, shared>>>(zeros, bytes / 128,
                                                                               bursts);
        });
    };
    double per_burst = (each_block(40, 0) - each_block(20, 0)) / 20;
    double besides = each_block(20, 0) - 20 * per_burst, idle = each_block(0, all);
    int bursts = std::max((int)round(idle / (resident - 1) / per_burst), 1);
    double working = std::max(besides, 0.0) + bursts * per_burst;
    return knee_of(resident * each_block(bursts, 0), each_block(bursts, all), resident * working,
                   working);
}

static void measure_overlap(const unsigned *zeros, size_t bytes) {
    remark("Knees: the larger, the better waiting and working overlap.");
    put("warp_knee", warp_knee(zeros));
    put("block_knee", block_knee(zeros, bytes));
}
