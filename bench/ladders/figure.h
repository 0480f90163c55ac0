// A benchmark program prints one line of JSON for each figure, which figures.py reads.
#ifndef BENCH_FIGURE_H
#define BENCH_FIGURE_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { WARM_UPS = 3, REPEATS = 15 };

// Figures that stand side by side. `work` is that of one run, in units of which `unit` counts 1e9
// a second.
struct group {
    const char *name, *unit;
    double work;
};

enum role { RUNG, BASELINE, LIMIT };

// Warms up, calls `run` REPEATS times, and prints the seconds that it returns.
void figure(struct group group, enum role role, const char *name, double (*run)(void *),
            void *context);

struct contender {
    struct group group;
    enum role role;
    const char *name;
    void *context;
    double seconds[REPEATS];
};

// The same for several contenders, which take turns: other load on the machine then hits all alike.
void figures_in_turn(struct contender *contenders, int count, double (*run)(void *));

// Ends the program unless `right`: nothing wrong is ever timed. Under warpsim --sample there are no
// results to test.
void require_right(bool right, struct group group, const char *name);

#ifdef __cplusplus
}

template <typename Run> void figure(struct group group, enum role role, const char *name, Run run) {
    figure(
        group, role, name, [](void *context) { return (*(Run *)context)(); }, &run);
}
#endif

#endif
