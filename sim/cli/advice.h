/* The timing model's results in words. */
#ifndef WARPSIM_CLI_ADVICE_H
#define WARPSIM_CLI_ADVICE_H

#include "include/libwarpsim/card.h"
#include "include/libwarpsim/record.h"

enum { MAX_ADVICE = 3 };

struct advice_list {
    struct advice {
        enum cause cause;
        double gain;
    } at[MAX_ADVICE];
    int count;
};

/* The causes that are worth removing, the most rewarding first. A gain is what events round the
 * launches would show, so it allows for the seconds spent `calling` them. */
struct advice_list advice_for(const struct profile_record *profile, double calling);
const char *advice_text(enum cause cause);
const char *cause_name(enum cause cause);

const char *bound_name(enum bound limit);
/* What it means to be bound by it, and Nsight Compute's name for it or "". */
const char *bound_text(enum bound limit);
const char *bound_nsight_name(enum bound limit);

/* The two roofs of the roofline: memory, and single precision. */
double peak_bytes_per_second(const struct card *card);
double peak_flops_per_second(const struct card *card);

#endif
