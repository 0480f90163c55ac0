/* Buffers. A sub-buffer is a range of its parent's allocation. */
#ifndef WARPSIM_FRONT_OPENCL_BUFFER_H
#define WARPSIM_FRONT_OPENCL_BUFFER_H

#include "front/opencl/api.h"

struct cl_buffer;

struct mapping {
    const struct cl_buffer *buffer;
    uint8_t *host;
    size_t offset, bytes; /* in the allocation */
    cl_ulong flags;
    uint64_t digest; /* of what it held, if it is only for reading */
    struct place place;
    bool is_open;    /* from when the command that maps has run */
    bool is_closing; /* from when the one that unmaps is enqueued */
};

struct cl_buffer {
    struct handle handle;
    struct cl_buffer *whole; /* itself, or a sub-buffer's parent */
    struct allocation *allocation;
    size_t offset, bytes;
    cl_ulong flags;
    uint8_t *host;                  /* with CL_MEM_USE_HOST_PTR */
    VEC(struct mapping *) mappings; /* only the whole has them */
    VEC(struct destructor {
        void (*function)(struct cl_buffer * buffer, void *data);
        void *data;
    })
    destructors;
};

static inline uint64_t buffer_address(const struct cl_buffer *buffer) {
    return buffer->allocation->base + buffer->offset;
}

/* The open mapping, if any, that forbids the device this use of the allocation's bytes. */
const struct mapping *mapping_in_the_way(const struct cl_buffer *buffer, size_t start, size_t end,
                                         bool writes);
/* Adds the mapping's line and the fix. */
void mapping_relate(struct finding *finding, const struct mapping *mapping);
/* The error for a buffer that the host may not use in this way. */
cl_int buffer_check_host_use(const struct cl_buffer *buffer, bool reads, bool writes);

#endif
