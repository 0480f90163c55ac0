// Lab 04's driver: estimates pi by hit or miss, and reports.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lab.h"
#include "points.h"
#include "sampling.h"

static const struct rung *choose_rung(const struct options *options) {
    if (!options->top_rung_on_gpu || lab_simulator())
        return options->rung;
    const struct rung *top = ladder;
    while (top[1].name)
        top++;
    return top;
}

// The simulator would take minutes to start a generator for every thread of a large card.
static int choose_blocks(const struct options *options) {
    enum { SIMULATED_BLOCKS = 16 };
    if (options->blocks)
        return options->blocks;
    int full = blocks_to_fill(options->device);
    if (!lab_simulator() || lab_is_sampled() || full <= SIMULATED_BLOCKS)
        return full;
    printf("Blocks: %d of the %d that fill this card; warpsim --sample times them all\n",
           SIMULATED_BLOCKS, full);
    return SIMULATED_BLOCKS;
}

static struct rung_run sample(const struct options *options) {
    int blocks = choose_blocks(options);
    const struct rung *rung = choose_rung(options);
    if (rung)
        printf("Rung: %s (%s)\n", rung->name, rung->about);
    else if (reduction_missing_point(options))
        printf("Reduction: on the host, until POINT %d is written\n",
               reduction_missing_point(options));
    else
        printf("Reduction: two passes of %s\n", options->shuffle ? "sum_shuffled" : "sum_shared");
    fflush(stdout);
    return rung ? rung->run(bridge_mwc_origin(options->seed), options->samples, blocks)
                : sample_with_points(options, blocks);
}

static void print_times(struct rung_run run, const struct options *options) {
    bool on_host = !choose_rung(options) && reduction_missing_point(options);
    device_print_times_heading();
    printf("  init             %.4f ms\n", 1e3 * run.init);
    printf("  sampling         %.4f ms\n", 1e3 * run.sampling);
    printf("  reduction        %.4f ms%s\n", 1e3 * run.reduction,
           on_host ? ", measured on the host" : "");
    printf("  copy             %.4f ms\n", 1e3 * run.copy);
    printf("  total            %.4f ms\n",
           1e3 * (run.init + run.sampling + run.reduction + run.copy));
    printf("Rates%s:\n", device_rates_label());
    printf("  sampling         %.4g Gsamples/s\n", options->samples / run.sampling / 1e9);
    printf("  reduction        %.4g Gvalues/s\n", run.threads / run.reduction / 1e9);
}

static void print_estimate(uint64_t hits, uint64_t samples, int method) {
    if (!lab_can_show("The estimate", (int[]){POINT_ESTIMATE, 0}))
        return;
    struct estimate estimate = bridge_estimate_pi(hits, samples);
    printf("Est PI: %.10f\n", estimate.pi);
    printf("Relative error: %.3e\n", estimate.relative_error);
    printf("95%% interval: %.10f to %.10f\n", estimate.pi - estimate.margin,
           estimate.pi + estimate.margin);
    if (hits < 10 || samples - hits < 10)
        printf("  With fewer than 10 hits or 10 misses, the interval means little.\n");
    else if (method == METHOD_MWC && samples >= 1e11)
        printf("  The interval covers chance alone. At this size MWC64X's own bias shows too: it\n"
               "  makes pi about 3e-6 too high. The handout's experiment 3 is about this.\n");
    else if (!(fabs(estimate.pi - M_PI) <= estimate.margin))
        printf("  Pi lies outside it, as it should in one run of 20.\n");
}

// Chance, and MWC64X's bias with it, moves the hits this far in under one run of 10^9.
static bool is_plausible(uint64_t hits, uint64_t samples) {
    double p = M_PI / 4, deviation = sqrt(samples * p * (1 - p));
    return hits <= samples && fabs(hits - samples * p) <= 8 * deviation + 15;
}

static void print_hits(uint64_t hits, const struct options *options) {
    printf("Hits: %" PRIu64 "\n", hits);
    if (!is_plausible(hits, options->samples))
        lab_fail(EXIT_FAILURE, "chance cannot explain these hits; run: make check LAB=%s",
                 lab_number);
    print_estimate(hits, options->samples, options->method);
}

int main(int argc, char **argv) {
    (void)argc;
    struct options options = parse_options(argv);
    device_find(argv, 1);
    device_select(options.device);

    device_print(options.device);
    printf("Method: %d (%s)\n", options.method, methods[options.method].name);
    printf("Samples: %" PRIu64 "\nSeed: %" PRIu64 "\n", options.samples, options.seed);
    if (lab_can_show("This method's result", methods[options.method].points)) {
        struct rung_run run = sample(&options);
        printf("Threads: %d\nSamples per thread: %" PRIu64 " at most\n", run.threads,
               run.per_thread);
        device_print_counts();
        print_times(run, &options);
        if (lab_is_sampled())
            printf("Hits: none are counted under --sample\n");
        else
            print_hits(run.hits, &options);
    }
    lab_print_next_point();
    return EXIT_SUCCESS;
}
