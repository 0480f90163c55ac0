/* Putting work in a stream, and waiting for it, by the CUDA runtime's rules. */
#ifndef WARPSIM_FRONT_CUDA_SUBMIT_H
#define WARPSIM_FRONT_CUDA_SUBMIT_H

#include "front/cuda/api.h"
#include "machine/work.h"

status work_submit(struct stream *stream, struct work work);

/* Each wait prints the kernels' output and returns their fault. */
status wait_for_clock(const struct map *clock, int device);
status wait_for_device(int device);
/* The same, but cudaErrorNotReady where the host would have to sleep, and at first for any work in
 * flight. */
status query_clock(const struct map *clock, int device);

/* The error that a device's fault stands for. */
status fault_of(int device);

#endif
