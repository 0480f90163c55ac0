#include "options.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "lab.h"
#include "points.h"

enum { MOST_BLOCKS = 16384 };

const struct method methods[METHOD_COUNT] = {
    {"cuRAND's XORWOW", &bridge_xorwow, {POINT_SHARE, POINT_SEED_XORWOW, POINT_SAMPLE_XORWOW}},
    {"WarpStandard", &bridge_warp, {POINT_SHARE, POINT_SEED_WARPS, POINT_WARP_NEXT}},
    {"MWC64X", &bridge_mwc, {POINT_SHARE, POINT_MWC_NEXT, POINT_MWC_SEEK}},
};

static void print_help(void) {
    printf("Estimates pi from SAMPLES random points, from 1 to 1e12. METHOD is one of:\n");
    for (int method = 0; method < METHOD_COUNT; method++)
        printf("  %d  %s\n", method, methods[method].name);
    printf("\n"
           "  --seed S     repeat a run; without it a seed is drawn\n"
           "  --blocks N   1 to %d blocks of %d threads; by default a full GPU, or a few\n"
           "               on the simulator\n"
           "  --shuffle    add up the hits with sum_shuffled, not sum_shared\n"
           "  --device N   the CUDA device; 0 by default\n",
           MOST_BLOCKS, THREADS);
    if (ladder) {
        printf("  --rung NAME  a tuned version of method 2; on a GPU, the last by default:\n"
               "      %-12s  the POINTs' functions\n",
               "none");
        for (const struct rung *rung = ladder; rung->name; rung++)
            printf("      %-12s  %s\n", rung->name, rung->about);
    }
    printf(DEVICE_HELP);
}

static uint64_t parse_samples(const char *text) {
    char *end;
    long double number = strtold(text, &end);
    bool decimal = text[strspn(text, "0123456789.eE+")] == '\0' && *end == '\0';
    if (!(decimal && number >= 1 && number <= 1e12L && number == floorl(number)))
        lab_fail(EXIT_USAGE, "SAMPLES must be a whole number from 1 to 1e12, not '%s'", text);
    return (uint64_t)number;
}

static uint64_t draw_seed(void) {
    uint32_t seed;
    return getentropy(&seed, sizeof seed) == 0 ? seed : (uint64_t)time(NULL);
}

static const struct rung *find_rung(const char *name) {
    if (!ladder)
        lab_fail(EXIT_USAGE, "--rung needs a program built with FROM=solutions");
    for (const struct rung *rung = ladder; rung->name; rung++)
        if (strcmp(name, rung->name) == 0)
            return rung;
    lab_fail(EXIT_USAGE, "there is no rung '%s'; --help lists them", name);
}

struct options parse_options(char **argv) {
    struct options options = {0};
    const char *words[2], *seed = NULL, *blocks = NULL, *device = "0", *rung = NULL;
    const struct lab_option known[] = {
        {.name = "--seed", .value = &seed},
        {.name = "--blocks", .value = &blocks},
        {.name = "--shuffle", .flag = &options.shuffle},
        {.name = "--device", .value = &device},
        {.name = "--rung", .value = &rung},
        {0},
    };
    struct lab_command command = {"./lab04 SAMPLES METHOD [options]", print_help, known, 2, 2};
    lab_parse_arguments(argv, &command, words);

    options.samples = parse_samples(words[0]);
    options.method = lab_parse_integer("METHOD", words[1], 0, METHOD_COUNT - 1);
    options.seed = seed ? (uint64_t)lab_parse_integer("--seed", seed, 0, LLONG_MAX) : draw_seed();
    options.blocks = blocks ? lab_parse_integer("--blocks", blocks, 1, MOST_BLOCKS) : 0;
    options.device = lab_parse_integer("--device", device, 0, INT_MAX);

    bool rungs_apply = options.method == METHOD_MWC && !blocks && !options.shuffle;
    options.top_rung_on_gpu = rungs_apply && ladder && !rung;
    if (rung && strcmp(rung, "none") != 0) {
        options.rung = find_rung(rung);
        if (!rungs_apply)
            lab_fail(EXIT_USAGE, "--rung is for method 2, without --blocks or --shuffle");
    }
    return options;
}
