/* Checks a copy or a fill for bad-copy, and gives it to its stream. A size of 0 moves nothing. */
#ifndef WARPSIM_FRONT_CUDA_TRANSFER_H
#define WARPSIM_FRONT_CUDA_TRANSFER_H

#include "front/cuda/stream.h"

enum direction { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, ANY_DIRECTION };
status copy_submit(struct transfer transfer, unsigned direction, handle stream);
status fill_submit(struct transfer transfer, handle stream);

#endif
