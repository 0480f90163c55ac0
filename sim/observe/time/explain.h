/* --profile: what a launch would gain without each cause of slowness, and where its time goes. */
#ifndef WARPSIM_OBSERVE_TIME_EXPLAIN_H
#define WARPSIM_OBSERVE_TIME_EXPLAIN_H

#include "observe/time/kernel.h"

/* Whole numbers, so that their sums do not depend on which worker ran which block. */
struct tally {
    uint64_t runs, idle_lanes; /* at the first instruction of a piece */
    uint64_t busy, excess;     /* of an access: its cycles, and those that its cause adds */
    uint64_t touches;
    enum cause cause;
};

struct tallies {
    struct tally *of; /* by instruction */
    uint64_t *stalls; /* by slot */
};

struct tallies tallies_new(const struct program *program, const struct plan *plan);
/* Adds `part` to `sum`, which may be NULL, and frees it. */
void tallies_end(struct tallies *part, struct tallies *sum, const struct program *program,
                 const struct plan *plan);

/* Whether it is worth timing a version of the kernel without this cause. */
bool may_have_cause(const struct program *program, const struct plan *plan, enum cause cause);
struct profile_record explain(const struct kernel_model *k, const struct tallies *tallies,
                              struct waves waves);

#endif
