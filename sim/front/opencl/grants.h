/* A listener that holds a kernel to what its arguments grant it: a sub-buffer's range, no write to
 * a read-only buffer, no read of a write-only one, and nothing that the host has mapped. */
#ifndef WARPSIM_FRONT_OPENCL_GRANTS_H
#define WARPSIM_FRONT_OPENCL_GRANTS_H

#include "front/opencl/buffer.h"

/* The buffers of the launch that runs next. Call it again with none after that. */
void grants_set(void *const *objects, size_t count);

#endif
