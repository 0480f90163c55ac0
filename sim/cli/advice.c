#include "cli/advice.h"

struct advice_list advice_for(const struct profile_record *p, double calling) {
    const double worth_it = 1.15; /* a smaller gain is within the model's error */
    struct advice_list list = {0};
    for (enum cause cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++) {
        double gain =
            (calling + p->seconds_without[CAUSE_NONE]) / (calling + p->seconds_without[cause]);
        int at = list.count;
        while (at && gain > list.at[at - 1].gain)
            at--;
        if (!(gain >= worth_it) || at == MAX_ADVICE)
            continue;
        list.count += list.count < MAX_ADVICE;
        for (int i = list.count - 1; i > at; i--)
            list.at[i] = list.at[i - 1];
        list.at[at] = (struct advice){cause, gain};
    }
    return list;
}

const char *advice_text(enum cause cause) {
    static const char *const texts[CAUSE_COUNT] = {
        [CAUSE_UNCOALESCED] = "A warp's lanes reach addresses that lie far apart. Let neighbouring "
                              "threads take neighbouring values, or go through shared memory.",
        [CAUSE_BANK_CONFLICTS] =
            "Lanes meet in one bank of shared memory, and take turns. Pad each "
            "row by one value, or change who reads what.",
        [CAUSE_ATOMICS] = "Many atomics go to a few addresses, and take turns. Sum within the warp "
                          "or the block first, and send one atomic for each.",
        [CAUSE_DOUBLE] = "The arithmetic is in double precision. If float will do, use it, and "
                         "write its constants as 0.5f and its functions as sqrtf.",
        [CAUSE_SLOW_MATH] = "Divisions, roots and exact functions take many instructions each. "
                            "Multiply by a reciprocal, or use __fdividef, rsqrtf, __expf, __sinf "
                            "and the like, if their precision will do.",
        [CAUSE_LOCAL_MEMORY] =
            "An array of a thread's own lies in memory, as its index is known "
            "only at run time. Unroll its loops, so that it can be in registers.",
        [CAUSE_DIVERGENCE] = "Many lanes sit idle while the others of their warp work. Give the "
                             "threads that take the same branch to the same warps.",
        [CAUSE_IMBALANCE] = "A few warps or blocks have much of the work, and the rest of the card "
                            "waits for them. Share it out evenly.",
        [CAUSE_SMALL_BLOCKS] =
            "The blocks are so small that they cannot fill a multiprocessor, and "
            "starting them takes long. Use about 256 threads in each.",
        [CAUSE_SMALL_GRID] = "There are too few blocks to fill the card. Use more of them, with "
                             "less work for each.",
        [CAUSE_OCCUPANCY] = "Too few warps fit on a multiprocessor to hide their waits. Use less "
                            "shared memory for a block, or fewer registers for a thread."};
    return texts[cause];
}

const char *cause_name(enum cause cause) {
#define CAUSE_NAME(name, text) text,
    static const char *const names[] = {CAUSES(CAUSE_NAME)};
    return names[cause];
}

const char *bound_name(enum bound limit) {
#define BOUND_NAME(name, text, nsight) text,
    static const char *const names[] = {BOUNDS(BOUND_NAME)};
    return names[limit];
}

const char *bound_nsight_name(enum bound limit) {
#define NSIGHT_NAME(name, text, nsight) nsight,
    static const char *const names[] = {BOUNDS(NSIGHT_NAME)};
    return names[limit];
}

const char *bound_text(enum bound limit) {
    static const char *const texts[BOUND_COUNT] = {
        [BOUND_ISSUE] = "the number of instructions",
        [BOUND_FP32] = "single-precision arithmetic",
        [BOUND_INTEGER] = "logic, shifts and comparisons",
        [BOUND_MULTIPLY] = "integer multiplication",
        [BOUND_FP64] = "double-precision arithmetic",
        [BOUND_SPECIAL] = "divisions, functions and conversions",
        [BOUND_TENSOR] = "the tensor cores",
        [BOUND_L1] = "shared memory and the first cache",
        [BOUND_CONTROL] = "barriers and constant memory",
        [BOUND_BLOCKS] = "starting blocks",
        [BOUND_PORT] = "the way from a multiprocessor to the second cache",
        [BOUND_L2] = "the second cache's bandwidth",
        [BOUND_DRAM] = "the memory's bandwidth",
        [BOUND_LINK] = "the link to the host or to a peer",
        [BOUND_ATOMICS] = "atomics that take turns at one place",
        [BOUND_LATENCY] = "waiting, with too little else to do meanwhile",
        [BOUND_LAUNCH] = "starting the kernel, which has little to do"};
    return texts[limit];
}

double peak_bytes_per_second(const struct card *card) {
    return 1e9 * card->figures.dram_read_rate;
}

/* Each of four schedulers starts a fused multiply-add for 32 lanes in every interval. */
double peak_flops_per_second(const struct card *card) {
    return 1e9 * card->figures.clock_ghz * card->multiprocessors * 4 * 32 * 2 /
           card->figures.fp32_interval;
}
