// Lab 03's map beside CUB, a copy and the FMA peak.
#include <cub/device/device_transform.cuh>

#include "bridge.h"
#include "gpu.cuh"
#include "ladder.h"

constexpr int COUNT = 1 << 28, THREADS = 256;
constexpr size_t BYTES = COUNT * sizeof(float);

// Near the fixed point, where ten operations leave the values finite and different.
__global__ void fill(float *values) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    values[i] = 0.618034 + 2e-4 * (scatter(i) - 0.5);
}

__global__ void count_differences(const float *a, const float *b, unsigned *count) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (!(a[i] == b[i]))
        atomicAdd(count, 1);
}

__global__ void copy_packs(float4 *to, const float4 *from) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    to[i] = from[i];
}

constexpr int CHAINS = 8, CHAIN_LENGTH = 4096;

__global__ void only_fma(float *values, float a) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    float v[CHAINS];
    for (int k = 0; k < CHAINS; k++)
        v[k] = values[i] + k;
#pragma unroll 128
    for (int step = 0; step < CHAIN_LENGTH; step++)
        for (int k = 0; k < CHAINS; k++)
            v[k] = fmaf(v[k], a, 0.25f);
    for (int k = 1; k < CHAINS; k++)
        v[0] += v[k];
    values[i] = v[0];
}

// CUB is told the count of operations at compile time, which the rungs are not.
template <int OPERATIONS> struct Toy {
    __device__ float operator()(float v) const {
        for (int i = 0; i < OPERATIONS; i++)
            v *= fmaf(v, v, v);
        return v;
    }
};

static bool same(const float *a, const float *b) {
    unsigned differences = 0;
    unsigned *counter = (unsigned *)device_copy_of(&differences, sizeof differences);
    count_differences<<<COUNT / THREADS, THREADS>>>(a, b, counter);
    device_take_back(&differences, counter, sizeof differences);
    return differences == 0;
}

template <int OPERATIONS> void climb(struct group group, float *values, float *expected) {
    auto time = [&](enum role role, const char *name, auto map) {
        auto run = [&] {
            fill<<<COUNT / THREADS, THREADS>>>(values);
            return gpu_seconds(map);
        };
        run();
        require_right(same(values, expected), group, name);
        figure(group, role, name, run);
    };
    fill<<<COUNT / THREADS, THREADS>>>(values);
    if (!lab_is_sampled())
        CUDA_CHECK(cub::DeviceTransform::Transform(values, expected, COUNT, Toy<OPERATIONS>()));

    const int start[] = {0, COUNT};
    const struct job job = {OPERATIONS, job::JOB_YOURS};
    time(RUNG, "single", [&] { bridge_float.at_once(values, start, 1, job); });
    time(RUNG, "packs", [&] { bridge_float.in_packs(values, start, 1, job); });
    time(RUNG, "interleaved", [&] { ladder_map(values, COUNT, OPERATIONS); });
    if (lab_simulator())
        return;
    time(BASELINE, "cub::DeviceTransform", [&] {
        CUDA_CHECK(cub::DeviceTransform::Transform(values, values, COUNT, Toy<OPERATIONS>()));
    });
}

int main(void) {
    float *values = gpu_array<float>(COUNT), *other = gpu_array<float>(COUNT);
    auto time_limit = [&](struct group group, const char *name, auto start) {
        figure(group, LIMIT, name, [&] {
            fill<<<COUNT / THREADS, THREADS>>>(values);
            return gpu_seconds(start);
        });
    };

    struct group memory = {"map, 10 operations", "GB/s", 2.0 * BYTES};
    climb<10>(memory, values, other);
    time_limit(memory, "cudaMemcpy", [&] {
        CUDA_CHECK(cudaMemcpyAsync(other, values, BYTES, cudaMemcpyDeviceToDevice));
    });
    time_limit(memory, "copy kernel", [&] {
        copy_packs<<<COUNT / 4 / THREADS, THREADS>>>((float4 *)other, (float4 *)values);
    });

    struct group arithmetic = {"map, 1000 operations", "GFLOP/s", 3.0 * 1000 * COUNT};
    climb<1000>(arithmetic, values, other);
    int blocks = COUNT / 32 / THREADS;
    arithmetic.work = 2.0 * CHAINS * CHAIN_LENGTH * blocks * THREADS;
    time_limit(arithmetic, "FMA peak", [&] { only_fma<<<blocks, THREADS>>>(values, 0.5f); });
    return EXIT_SUCCESS;
}
