// Tuned versions of method 2. They exist only in a program built from solutions/.
#ifndef MONTECARLO_LADDER_H
#define MONTECARLO_LADDER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rung_run {
    int threads;
    uint64_t per_thread, hits;
    double init, sampling, reduction, copy; // seconds
};

struct rung {
    const char *name, *about;
    // `state` is MWC64X's c * 2^32 + x before its first output.
    struct rung_run (*run)(uint64_t state, uint64_t samples, int blocks);
};

// Slowest first, and ends with a NULL name. NULL where there is no ladder.
extern const struct rung ladder[] __attribute__((weak));

#ifdef __cplusplus
}
#endif

#endif
