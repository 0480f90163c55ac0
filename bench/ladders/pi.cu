// Lab 04's ladder beside cuRAND's device and host interfaces.
#include <curand.h>
#include <curand_kernel.h>

#include <cmath>

#include "gpu.cuh"
#include "ladder.h"

constexpr uint64_t SAMPLES = 1ull << 34, STATE = 0x1234567889abcdefu;
constexpr int THREADS = 256;

__global__ void seed_xorwow(curandState *states) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    curand_init(1, i, 0, &states[i]);
}

__global__ void classic_xorwow(curandState *states, unsigned samples, unsigned long long *hits) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    curandState state = states[i];
    unsigned mine = 0;
    for (unsigned k = 0; k < samples; k++) {
        float x = curand_uniform(&state), y = curand_uniform(&state);
        mine += x * x + y * y <= 1;
    }
    states[i] = state;
    for (int distance = 16; distance > 0; distance /= 2)
        mine += __shfl_down_sync(0xffffffff, mine, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(hits, mine);
}

static bool near_pi(double hits, double samples) {
    double p = M_PI / 4;
    return std::abs(hits - p * samples) <= 6 * std::sqrt(samples * p * (1 - p));
}

// MWC64X by its definition, on the host.
static uint64_t hits_by_definition(uint64_t z, uint64_t samples) {
    uint64_t hits = 0;
    for (uint64_t i = 0; i < samples; i++) {
        float v[2];
        for (float &coordinate : v) {
            coordinate = (uint32_t)(z ^ z >> 32);
            z = (z & 0xffffffff) * 4294883355u + (z >> 32);
        }
        hits += fmaf(v[0], v[0], v[1] * v[1]) <= 0x1p64f;
    }
    return hits;
}

static int resident_threads(void) {
    return gpu_attribute(cudaDevAttrMultiProcessorCount) *
           gpu_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
}

static void time_rungs(struct group group) {
    const int blocks = resident_threads() / THREADS;
    const uint64_t few = 100000007, few_hits = hits_by_definition(STATE, few);
    const uint64_t all_hits = ladder[0].run(STATE, SAMPLES, blocks).hits;
    require_right(near_pi(all_hits, SAMPLES), group, ladder[0].name);
    for (const struct rung *rung = ladder; rung->name; rung++) {
        require_right(rung->run(STATE, few, blocks).hits == few_hits, group, rung->name);
        figure(group, RUNG, rung->name, [&] {
            struct rung_run run = rung->run(STATE, SAMPLES, blocks);
            require_right(run.hits == all_hits, group, rung->name);
            return run.sampling + run.reduction;
        });
    }
}

static void time_xorwow(struct group group) {
    int threads = resident_threads();
    unsigned each = SAMPLES / threads;
    group.work = (double)each * threads;
    curandState *states = gpu_array<curandState>(threads);
    seed_xorwow<<<threads / THREADS, THREADS>>>(states);
    figure(group, BASELINE, "cuRAND XORWOW kernel", [&] {
        unsigned long long hits = 0;
        auto *total = (unsigned long long *)device_copy_of(&hits, sizeof hits);
        double seconds = gpu_seconds(
            [&] { classic_xorwow<<<threads / THREADS, THREADS>>>(states, each, total); });
        device_take_back(&hits, total, sizeof hits);
        require_right(near_pi(hits, group.work), group, "XORWOW");
        return seconds;
    });
    CUDA_CHECK(cudaFree(states));
}

static void curand_check(curandStatus_t status) {
    if (status != CURAND_STATUS_SUCCESS)
        lab_fail(EXIT_FAILURE, "cuRAND reports status %d", status);
}

// Only the making of the numbers is timed: counting the hits would read them all again.
static void time_host_api(struct group group, const char *name, curandRngType_t type) {
    const size_t count = 1 << 29;
    group.work = count / 2;
    float *numbers = gpu_array<float>(count);
    curandGenerator_t generator;
    curand_check(curandCreateGenerator(&generator, type));
    curand_check(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DYNAMIC));
    figure(group, BASELINE, name, [&] {
        return gpu_seconds([&] { curand_check(curandGenerateUniform(generator, numbers, count)); });
    });
    curand_check(curandDestroyGenerator(generator));
    CUDA_CHECK(cudaFree(numbers));
}

int main(void) {
    struct group group = {"pi", "Gsamples/s", SAMPLES};
    time_rungs(group);
    time_xorwow(group);
    time_host_api(group, "cuRAND host API, XORWOW", CURAND_RNG_PSEUDO_XORWOW);
    time_host_api(group, "cuRAND host API, Philox", CURAND_RNG_PSEUDO_PHILOX4_32_10);
    return EXIT_SUCCESS;
}
