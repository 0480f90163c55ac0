// Runs a rung of count.cuh: shares out the samples, launches it, and adds up the hits.
#include "bridge.cu"

#include "count.cuh"
#include "lab.h"
#include "ladder.h"

// Keeps a launch short enough for a card that also drives a screen.
constexpr uint32_t MOST_PER_LAUNCH = 1 << 20;
constexpr int SUM_BLOCKS = 64;

// Every state has `each` samples, and the first `left_over` states one more.
__global__ void seek_states(uint64_t *states, uint64_t origin, uint64_t each, int left_over) {
    int s = blockIdx.x * THREADS + threadIdx.x;
    states[s] = mwc_seek(origin, each * s + min(s, left_over));
}

template <typename Rung>
__global__ void count_hits(uint64_t *states, uint64_t *hits, uint32_t n, int left_over) {
    int t = blockIdx.x * THREADS + threadIdx.x, first = t * Rung::STATES;
    uint64_t mine[Rung::STATES];
    for (int s = 0; s < Rung::STATES; s++)
        mine[s] = states[first + s];
    uint32_t found = Rung::count(mine, n);
    for (int s = 0; s < Rung::STATES; s++) {
        if (first + s < left_over)
            found += Unscaled::count(&mine[s], 1);
        states[first + s] = mine[s];
    }
    hits[t] += found;
}

// The seconds since `*clock`, once the device is idle. Sets the clock.
static double lap(double *clock) {
    device_wait();
    double before = *clock;
    *clock = lab_device_seconds();
    return *clock - before;
}

template <typename Rung> struct rung_run run_rung(uint64_t origin, uint64_t samples, int blocks) {
    struct rung_run run = {blocks * THREADS};
    int state_count = run.threads * Rung::STATES, left_over = samples % state_count;
    uint64_t each = samples / state_count;
    run.per_thread = samples / run.threads;

    uint64_t *states = (uint64_t *)device_allocate(state_count * sizeof *states);
    uint64_t *hits = (uint64_t *)device_allocate(run.threads * sizeof *hits);
    uint64_t *sums = (uint64_t *)device_allocate((SUM_BLOCKS + 1) * sizeof *sums);
    double clock = lab_device_seconds();
    CUDA_CHECK(cudaMemset(hits, 0, run.threads * sizeof *hits));
    seek_states<<<blocks * Rung::STATES, THREADS>>>(states, origin, each, left_over);
    run.init = lap(&clock);

    for (; each > MOST_PER_LAUNCH; each -= MOST_PER_LAUNCH)
        count_hits<Rung><<<blocks, THREADS>>>(states, hits, MOST_PER_LAUNCH, 0);
    count_hits<Rung><<<blocks, THREADS>>>(states, hits, each, left_over);
    run.sampling = lap(&clock);

    sum_shuffled<<<SUM_BLOCKS, THREADS>>>(sums, hits, run.threads);
    sum_shuffled<<<1, THREADS>>>(sums + SUM_BLOCKS, sums, SUM_BLOCKS);
    run.reduction = lap(&clock);

    CUDA_CHECK(cudaMemcpy(&run.hits, sums + SUM_BLOCKS, sizeof run.hits, cudaMemcpyDeviceToHost));
    run.copy = lap(&clock);
    CUDA_CHECK(cudaFree(sums));
    CUDA_CHECK(cudaFree(hits));
    CUDA_CHECK(cudaFree(states));
    return run;
}

const struct rung ladder[] = {
    {"scaled", "numbers scaled to the unit square", run_rung<Scaled>},
    {"unscaled", "the circle scaled to the numbers", run_rung<Unscaled>},
    {"float-count", "hits counted by the float unit", run_rung<FloatCount<1>>},
    {"two-states", "two generator states for each thread", run_rung<FloatCount<2>>},
    {},
};
