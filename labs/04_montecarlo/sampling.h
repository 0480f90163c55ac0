// One whole run with the student's functions: split, seed, sample, add up.
#ifndef MONTECARLO_SAMPLING_H
#define MONTECARLO_SAMPLING_H

#include "options.h"

// 0, or the POINT for want of which the host adds up the hits.
int reduction_missing_point(const struct options *options);

struct rung_run sample_with_points(const struct options *options, int blocks);

// Enough blocks for every multiprocessor to hold as many threads as it can.
int blocks_to_fill(int device);

#endif
