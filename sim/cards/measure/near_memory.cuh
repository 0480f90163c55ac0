// The memory inside a multiprocessor: shared and constant memory, and the first cache.
#pragma once

#include "tools.cuh"

enum { NEAR_WORDS = 4096, NEAR_UNROLLED = 16 };
enum Place { SHARED, CONSTANT, CACHED };

__constant__ unsigned constant_zeros[NEAR_WORDS];

// Every word is 0, which the compiler cannot know.
template <Place PLACE> __device__ const char *zeros_in(const unsigned *global) {
    __shared__ unsigned shared[PLACE == SHARED ? NEAR_WORDS : 1];
    for (int i = threadIdx.x; PLACE == SHARED && i < NEAR_WORDS; i += blockDim.x)
        shared[i] = global[i];
    __syncthreads();
    return (const char *)(PLACE == SHARED ? shared : PLACE == CONSTANT ? constant_zeros : global);
}

template <Place PLACE> __global__ void near_chase(const unsigned *global, int steps) {
    const char *base = zeros_in<PLACE>(global);
    unsigned at = threadIdx.x / 32;
#pragma unroll 32
    for (int i = 0; i < steps; i++)
        at = *(const unsigned *)(base + at);
    keep(at);
}

// Lanes lie `stride` bytes apart.
template <Place PLACE> __global__ void near_loads(const unsigned *global, int stride, int steps) {
    const char *base = zeros_in<PLACE>(global) + threadIdx.x % 32 * stride;
    unsigned sum = 0;
#pragma unroll 1
    for (int i = 0; i < steps; i++) {
        const char *from = base + sum;
        for (int k = 0; k < NEAR_UNROLLED; k++)
            sum |= *(const unsigned *)(from + (PLACE == CONSTANT ? 12 : 128) * k);
    }
    keep(sum);
}

template <typename T> __global__ void shared_atomics(int stride, T value, int steps) {
    __shared__ T bins[32][32];
    bins[threadIdx.x / 32][threadIdx.x % 32] = 0;
    __syncthreads();
#pragma unroll 8
    for (int i = 0; i < steps; i++)
        atomicAdd(&bins[threadIdx.x / 32][threadIdx.x % 32 * stride], value);
}

// Cycles of a multiprocessor for each warp's request.
template <typename Work> static double request_interval(int requests_per_step, Work work) {
    return cycles_per_step(64, work) / (requests_per_step * warps_per_multiprocessor());
}

template <Place PLACE> static double near_latency(const unsigned *zeros) {
    return cycles_per_step(4096, [&](int n) { near_chase<PLACE><<<1, 32>>>(zeros, n); });
}

template <Place PLACE> static double near_interval(const unsigned *zeros, int stride) {
    return request_interval(
        NEAR_UNROLLED, [&](int n) { near_loads<PLACE><<<full_grid(), 256>>>(zeros, stride, n); });
}

template <typename T> static double shared_atomic_interval(int stride) {
    return request_interval(
        8, [&](int n) { shared_atomics<T><<<full_grid(), 256>>>(stride, 3, 8 * n); });
}

__global__ void walk_lines(const unsigned *zeros, int lines, int rounds) {
    unsigned value = 0;
    for (int round = 0; round < rounds; round++)
        for (int line = 0; line < lines; line++)
            value = zeros[32 * line + value];
    keep(value);
}

// The most that one thread can read again and again at the first cache's pace.
static double l1_bytes(const unsigned *zeros) {
    auto latency = [&](int lines) {
        return cycles_per_step(4, [&](int n) { walk_lines<<<1, 1>>>(zeros, lines, n); }) / lines;
    };
    int lines = 64;
    for (double quick = latency(lines); lines < 1 << 16 && latency(lines + 64) < 2 * quick;)
        lines += 64;
    return 128.0 * lines;
}

static void measure_near_memory(const unsigned *zeros) {
    remark("Cycles in a multiprocessor's own memory. A pass is one turn of its 32 banks.");
    put("shared_latency", near_latency<SHARED>(zeros));
    put("pass_interval", near_interval<SHARED>(zeros, 4));
    put("l1_latency", near_latency<CACHED>(zeros));
    put("l1_lines_per_pass", round(32 / near_interval<CACHED>(zeros, 132))); // in 32 banks
    put("constant_latency", near_latency<CONSTANT>(zeros));
    put("constant_interval", near_interval<CONSTANT>(zeros, 4) / 32); // 32 addresses
    put("l1_bytes", l1_bytes(zeros));
    put("shared_atomic_interval", shared_atomic_interval<unsigned>(0) / 32); // one address
    put("shared_retry_interval", shared_atomic_interval<float>(0) / 32);
    put("shared_retry_latency",
        cycles_per_step(256, [](int n) { shared_atomics<float><<<1, 32>>>(0, 3, n); }) / 32);
}
