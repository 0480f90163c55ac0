#include "sampling.h"

#include <stdlib.h>

#include "lab.h"
#include "points.h"
#include "progress.h"

int blocks_to_fill(int device) {
    int count, threads_each;
    CUDA_CHECK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(
        cudaDeviceGetAttribute(&threads_each, cudaDevAttrMaxThreadsPerMultiProcessor, device));
    return count * (threads_each / THREADS);
}

// Also notes the largest share in `run`.
static struct share *split(uint64_t samples, struct rung_run *run) {
    struct share *shares = lab_allocate(run->threads, sizeof *shares);
    uint64_t total = 0;
    for (int t = 0; t < run->threads; t++) {
        shares[t] = bridge_share_of(samples, t, run->threads);
        total += shares[t].count;
        if (shares[t].count > run->per_thread)
            run->per_thread = shares[t].count;
    }
    if (total != samples || run->per_thread > samples)
        lab_fail(EXIT_FAILURE,
                 "the shares do not add up to SAMPLES; run: make check LAB=%s POINT=%d", lab_number,
                 POINT_SHARE);
    return shares;
}

static void *seed_states(const struct bridge_generator *generator, uint64_t seed,
                         const struct share *shares, struct rung_run *run) {
    void *states = device_zeros(run->threads * generator->state_bytes);
    struct share *device_shares = device_copy_of(shares, run->threads * sizeof *shares);
    double began = lab_device_seconds();
    generator->seed(states, seed, device_shares, run->threads / THREADS);
    device_wait();
    run->init = lab_device_seconds() - began;
    CUDA_CHECK(cudaFree(device_shares));
    return states;
}

// Launches of under a second each, so that progress can be shown and a GPU that also draws a
// screen does not stop the kernel. The states carry over, so the hits are those of one launch.
static void draw(const struct bridge_generator *generator, void *states, const struct share *shares,
                 uint64_t *hits, struct rung_run *run) {
    uint64_t batch = lab_simulator() && !lab_is_sampled() ? (1 << 22) / run->threads : 1 << 18;
    size_t bytes = run->threads * sizeof(uint32_t);
    uint32_t *counts = lab_allocate(1, bytes), *device_counts = device_allocate(bytes);
    struct progress progress = progress_start();
    for (uint64_t drawn = 0; drawn < run->per_thread; drawn += batch) {
        for (int t = 0; t < run->threads; t++) {
            uint64_t left = shares[t].count > drawn ? shares[t].count - drawn : 0;
            counts[t] = left < batch ? left : batch;
        }
        CUDA_CHECK(cudaMemcpy(device_counts, counts, bytes, cudaMemcpyHostToDevice));
        device_wait();
        double began = lab_device_seconds();
        generator->sample(states, device_counts, hits, run->threads / THREADS);
        device_wait();
        run->sampling += lab_device_seconds() - began;
        progress_update(&progress, (double)(drawn + batch) / run->per_thread);
    }
    CUDA_CHECK(cudaFree(device_counts));
    free(counts);
}

static void copy_to_host(uint64_t *host, const uint64_t *device, int count, struct rung_run *run) {
    double began = lab_device_seconds();
    CUDA_CHECK(cudaMemcpy(host, device, count * sizeof *host, cudaMemcpyDeviceToHost));
    run->copy = lab_device_seconds() - began;
}

static void add_on_device(sum_kernel kernel, const uint64_t *hits, struct rung_run *run) {
    struct reduction r = {.values = hits, .count = run->threads, .blocks = run->threads / THREADS};
    r.sums = device_allocate(r.blocks * sizeof *r.sums);
    r.total = device_allocate(sizeof *r.total);
    cudaEvent_t start, stop;
    CUDA_CHECK(cudaEventCreate(&start));
    CUDA_CHECK(cudaEventCreate(&stop));

    bridge_two_passes(kernel, r, start, stop);
    device_wait();
    float milliseconds;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    run->reduction = milliseconds / 1e3;
    copy_to_host(&run->hits, r.total, 1, run);

    CUDA_CHECK(cudaEventDestroy(stop));
    CUDA_CHECK(cudaEventDestroy(start));
    CUDA_CHECK(cudaFree(r.total));
    CUDA_CHECK(cudaFree(r.sums));
}

static void add_on_host(const uint64_t *hits, struct rung_run *run) {
    uint64_t *host = lab_allocate(run->threads, sizeof *host);
    copy_to_host(host, hits, run->threads, run);
    double began = lab_seconds();
    for (int t = 0; t < run->threads; t++)
        run->hits += host[t];
    run->reduction = lab_seconds() - began;
    free(host);
}

int reduction_missing_point(const struct options *options) {
    int kernel = options->shuffle ? POINT_SUM_SHUFFLED : POINT_SUM_SHARED;
    return lab_first_unwritten((int[]){kernel, POINT_TWO_PASSES, 0});
}

struct rung_run sample_with_points(const struct options *options, int blocks) {
    const struct bridge_generator *generator = methods[options->method].generator;
    struct rung_run run = {.threads = blocks * THREADS};

    struct share *shares = split(options->samples, &run);
    void *states = seed_states(generator, options->seed, shares, &run);
    uint64_t *hits = device_zeros(run.threads * sizeof *hits);
    draw(generator, states, shares, hits, &run);
    if (reduction_missing_point(options))
        add_on_host(hits, &run);
    else
        add_on_device(options->shuffle ? bridge_sum_shuffled : bridge_sum_shared, hits, &run);

    CUDA_CHECK(cudaFree(hits));
    CUDA_CHECK(cudaFree(states));
    free(shares);
    return run;
}
