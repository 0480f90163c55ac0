#include "front/opencl/buffer.h"

#include "front/opencl/host_memory.h"
#include "front/opencl/platform.h"
#include "schedule/queue.h"

#include <inttypes.h>

enum {
    DEVICE_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    PLACEMENT = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR
};

const struct mapping *mapping_in_the_way(const struct cl_buffer *buffer, size_t start, size_t end,
                                         bool writes) {
    EACH (each, buffer->whole->mappings) {
        const struct mapping *m = *each;
        if (m->is_open && start < m->offset + m->bytes && m->offset < end &&
            (writes || m->flags != CL_MAP_READ))
            return m;
    }
    return NULL;
}

void mapping_relate(struct finding *f, const struct mapping *mapping) {
    finding_relate(f, mapping->place, "mapped here");
    finding_fix(f, "A mapped range is the host's. Call clEnqueueUnmapMemObject first.");
}

cl_int buffer_check_host_use(const struct cl_buffer *buffer, bool reads, bool writes) {
    reads &= !!(buffer->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS));
    writes &= !!(buffer->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS));
    if (reads || writes)
        return REFUSE(CL_INVALID_OPERATION, KIND_BAD_COPY,
                      "the buffer's CL_MEM_HOST flag forbids the host to %s it",
                      reads ? "read" : "write");
    return CL_SUCCESS;
}

static void buffer_free(void *object) {
    struct cl_buffer *buffer = object;
    while (buffer->destructors.count) {
        struct destructor d = buffer->destructors.at[--buffer->destructors.count];
        d.function(buffer, d.data);
    }
    RELEASE(buffer->destructors);
    EACH (mapping, buffer->mappings) {
        struct finding f;
        finding_start(&f, KIND_LEAK, (*mapping)->place,
                      "this mapping is still open when its buffer is released");
        finding_relate(&f, buffer->handle.released_at, "released here");
        finding_fix(&f, "Call clEnqueueUnmapMemObject once for each clEnqueueMapBuffer.");
        finding_send(&f);
        free(*mapping);
    }
    RELEASE(buffer->mappings);
    if (buffer->whole == buffer)
        sim_release(sim, buffer->allocation, buffer->handle.released_at);
}

static cl_int check_flags(cl_ulong flags, cl_ulong allowed) {
    if ((flags & ~allowed) || count_lanes(flags & DEVICE_ACCESS) > 1 ||
        count_lanes(flags & HOST_ACCESS) > 1 ||
        ((flags & CL_MEM_USE_HOST_PTR) && (flags & PLACEMENT) != CL_MEM_USE_HOST_PTR))
        return REFUSE(CL_INVALID_VALUE, KIND_BAD_COPY, "the flags 0x%" PRIx64 " do not go together",
                      flags);
    return CL_SUCCESS;
}

static cl_int check_buffer(void *context, cl_ulong flags, size_t bytes, const void *host) {
    TRY(handle_check(context, A_CONTEXT));
    TRY(check_flags(flags, DEVICE_ACCESS | HOST_ACCESS | PLACEMENT));
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return REFUSE(CL_INVALID_HOST_PTR, KIND_BAD_COPY,
                      "a host pointer goes with CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR, and "
                      "only with those");
    if (!bytes || bytes > MAX_ALLOCATION_BYTES)
        return REFUSE(CL_INVALID_BUFFER_SIZE, KIND_NOTE,
                      "a buffer has from 1 to %" PRIu64 " bytes, not %zu", MAX_ALLOCATION_BYTES,
                      bytes);
    return CL_SUCCESS;
}

static void copy_in(const struct allocation *a, uint8_t *host) {
    struct stream *stream = &sim->timeline.defaults[0];
    struct transfer t = {
        .to = a->base, .from = (uintptr_t)host, .width = a->bytes, .height = 1, .depth = 1};
    host_copy(
        stream,
        (struct work){.kind = WORK_COPY, .place = a->made_at, .host_waits = true, .transfer = t},
        host);
    queue_host_waited(sim, &stream->clock);
}

ENTRY(void *, clCreateBuffer, void *context, cl_ulong flags, size_t bytes, void *host,
      cl_int *status) {
    IN_CALL;
    cl_int error = check_buffer(context, flags, bytes, host);
    struct allocation *a =
        error ? NULL
              : memory_allocate(&sim->memory, IN_DEVICE, FROM_MALLOC, 0, bytes, place_here());
    if (!a)
        return outcome(status, error ?: CL_MEM_OBJECT_ALLOCATION_FAILURE, NULL);
    struct cl_buffer *buffer = handle_make(sizeof *buffer, A_BUFFER, context, buffer_free);
    buffer->whole = buffer;
    buffer->allocation = a;
    buffer->bytes = bytes;
    buffer->flags = flags & DEVICE_ACCESS ? flags : flags | CL_MEM_READ_WRITE;
    buffer->host = flags & CL_MEM_USE_HOST_PTR ? host : NULL;
    if (host)
        copy_in(a, host);
    return outcome(status, CL_SUCCESS, buffer);
}

struct region {
    size_t origin, bytes;
};

static cl_int check_part(const struct cl_buffer *whole, cl_ulong flags, cl_uint type,
                         const struct region *r) {
    enum { REGION = 0x1220 };
    TRY(handle_check(whole, A_BUFFER));
    TRY(check_flags(flags, DEVICE_ACCESS | HOST_ACCESS));
    if (whole->whole != whole)
        return REFUSE(CL_INVALID_MEM_OBJECT, KIND_BAD_COPY, "a sub-buffer cannot be divided");
    if (type != REGION || !r || r->origin > whole->bytes || r->bytes > whole->bytes - r->origin)
        return REFUSE(CL_INVALID_VALUE, KIND_BAD_COPY,
                      "it needs a region within the buffer's %zu bytes", whole->bytes);
    if (!r->bytes)
        return REFUSE(CL_INVALID_BUFFER_SIZE, KIND_BAD_COPY, "the region is empty");
    if (!(whole->flags & CL_MEM_READ_WRITE) && (flags & DEVICE_ACCESS & ~whole->flags))
        return REFUSE(CL_INVALID_VALUE, KIND_BAD_COPY, "the flags allow more than the buffer's do");
    if (r->origin % BUFFER_ALIGNMENT)
        return REFUSE(CL_MISALIGNED_SUB_BUFFER_OFFSET, KIND_MISALIGNED,
                      "the origin, %zu, is not a multiple of %d", r->origin, BUFFER_ALIGNMENT);
    return CL_SUCCESS;
}

ENTRY(void *, clCreateSubBuffer, struct cl_buffer *whole, cl_ulong flags, cl_uint type,
      const struct region *region, cl_int *status) {
    IN_CALL;
    cl_int error = check_part(whole, flags, type, region);
    if (error)
        return outcome(status, error, NULL);
    struct cl_buffer *part = handle_make(sizeof *part, A_BUFFER, whole, buffer_free);
    part->whole = whole;
    part->allocation = whole->allocation;
    part->offset = region->origin;
    part->bytes = region->bytes;
    part->flags = (flags & DEVICE_ACCESS ?: whole->flags & DEVICE_ACCESS) |
                  (flags & HOST_ACCESS ?: whole->flags & HOST_ACCESS) | (whole->flags & PLACEMENT);
    part->host = whole->host ? whole->host + region->origin : NULL;
    return outcome(status, CL_SUCCESS, part);
}

ENTRY(cl_int, clSetMemObjectDestructorCallback, struct cl_buffer *buffer,
      void (*function)(struct cl_buffer *, void *), void *data) {
    IN_CALL;
    TRY(handle_check(buffer, A_BUFFER));
    if (!function)
        return CL_INVALID_VALUE;
    PUSH(buffer->destructors, (struct destructor){function, data});
    return CL_SUCCESS;
}

ENTRY(cl_int, clGetMemObjectInfo, struct cl_buffer *buffer, QUERY_PARAMETERS) {
    enum { TYPE = 0x1100, FLAGS, SIZE, HOST_PTR, MAP_COUNT, REFERENCES, CONTEXT, PARENT, OFFSET };
    enum { OBJECT_BUFFER = 0x10f0 };
    IN_CALL;
    TRY(handle_check(buffer, A_BUFFER));
    switch (what) {
    case TYPE:
        return ANSWER(cl_uint, OBJECT_BUFFER);
    case FLAGS:
        return ANSWER(cl_ulong, buffer->flags);
    case SIZE:
        return ANSWER(size_t, buffer->bytes);
    case HOST_PTR:
        return ANSWER(void *, buffer->host);
    case MAP_COUNT:
        return ANSWER(cl_uint, (cl_uint)buffer->whole->mappings.count);
    case REFERENCES:
        return ANSWER(cl_uint, buffer->handle.users);
    case CONTEXT:
        return ANSWER(void *, buffer->handle.context);
    case PARENT:
        return ANSWER(void *, buffer->whole == buffer ? NULL : buffer->whole);
    case OFFSET:
        return ANSWER(size_t, buffer->offset);
    default:
        return CL_INVALID_VALUE;
    }
}
