/* Launching kernels: the launch's shape, and bad-launch. */
#ifndef WARPSIM_FRONT_CUDA_KERNEL_H
#define WARPSIM_FRONT_CUDA_KERNEL_H

#include "front/cuda/types.h"

struct configuration {
    dim3 grid, block;
    size_t shared_bytes;
    handle stream;
};

enum { LAUNCH_COOPERATIVE = 1, LAUNCH_EARLY = 2 };

status kernel_launch(const void *function, struct configuration c, void **args, unsigned flags);

#endif
