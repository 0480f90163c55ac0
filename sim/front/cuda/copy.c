/* The many spellings of cudaMemcpy and cudaMemset, each reduced to a transfer. */
#include "front/cuda/copy.h"

#include "front/cuda/array.h"
#include "front/cuda/image.h"

struct transfer copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                          size_t width, size_t height, bool async) {
    return (struct transfer){.to = (uintptr_t)to,
                             .to_pitch = to_pitch,
                             .from = (uintptr_t)from,
                             .from_pitch = from_pitch,
                             .width = width,
                             .height = height,
                             .depth = 1,
                             .async = async};
}

struct transfer copy_line(void *to, const void *from, size_t bytes, bool async) {
    return copy_rows(to, bytes, from, bytes, bytes, 1, async);
}

API status cudaMemcpy(void *to, const void *from, size_t bytes, unsigned direction) {
    return LIVE_CALL(copy_submit(copy_line(to, from, bytes, false), direction, 0));
}

API status cudaMemcpyAsync(void *to, const void *from, size_t bytes, unsigned direction,
                           handle stream) {
    return LIVE_CALL(copy_submit(copy_line(to, from, bytes, true), direction, stream));
}

API status cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                        size_t width, size_t height, unsigned direction) {
    return LIVE_CALL(
        copy_submit(copy_rows(to, to_pitch, from, from_pitch, width, height, false), direction, 0));
}

API status cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                             size_t width, size_t height, unsigned direction, handle stream) {
    return LIVE_CALL(copy_submit(copy_rows(to, to_pitch, from, from_pitch, width, height, true),
                                 direction, stream));
}

static char *corner(struct pitched_pointer p, struct position at) {
    return (char *)((uintptr_t)p.pointer + (at.z * p.height + at.y) * p.pitch + at.x);
}

/* Describes an array as plain memory. Returns the bytes of its texel, or 0 if there is none. */
static size_t as_rows(handle h, struct pitched_pointer *rows, struct position *at) {
    const struct array *array = array_find(h);
    if (!array)
        return 0;
    const struct texels *t = &array->texels;
    *rows = (struct pitched_pointer){(void *)t->base, t->pitch, t->size[0], t->size[1]};
    at->x *= texel_bytes(t);
    return texel_bytes(t);
}

status copy_box(const struct copy_3d *given, bool async, handle stream) {
    if (!given)
        return cudaErrorInvalidValue;
    struct copy_3d box = *given, *c = &box;
    size_t from_texel = as_rows(c->from_array, &c->from, &c->from_at);
    size_t to_texel = as_rows(c->to_array, &c->to, &c->to_at);
    if ((c->from_array && !from_texel) || (c->to_array && !to_texel))
        return cudaErrorInvalidValue;
    c->size.width *= MAX(MAX(from_texel, to_texel), 1);
    struct transfer t = copy_rows(corner(c->to, c->to_at), c->to.pitch, corner(c->from, c->from_at),
                                  c->from.pitch, c->size.width, c->size.height, async);
    t.to_slice = c->to.pitch * c->to.height;
    t.from_slice = c->from.pitch * c->from.height;
    t.depth = c->size.depth;
    return copy_submit(t, c->direction, stream);
}

API status cudaMemcpy3D(const struct copy_3d *copy) {
    return LIVE_CALL(copy_box(copy, false, 0));
}

API status cudaMemcpy3DAsync(const struct copy_3d *copy, handle stream) {
    return LIVE_CALL(copy_box(copy, true, stream));
}

static bool is_on(const void *pointer, int device) {
    const struct allocation *a = allocation_near(pointer);
    if (!a || a->residence != IN_DEVICE || a->device == device)
        return true;
    struct finding f;
    finding_start(&f, KIND_BAD_COPY, place_here(),
                  "the call says that a pointer is on device %d, but it is in %s on device %d",
                  device, memory_describe(a).text, a->device);
    memory_relate(&f, a);
    finding_fix(&f, "The order is destination, its device, source, its device. Call cudaSetDevice "
                    "before each cudaMalloc.");
    finding_send(&f);
    return false;
}

static status copy_between(struct transfer t, int to_device, int from_device, handle stream) {
    if (!is_device(to_device) || !is_device(from_device))
        return cudaErrorInvalidDevice;
    if (!is_on((void *)t.to, to_device) || !is_on((void *)t.from, from_device))
        return cudaErrorInvalidValue;
    return copy_submit(t, DEVICE_TO_DEVICE, stream);
}

API status cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                          size_t bytes) {
    return LIVE_CALL(copy_between(copy_line(to, from, bytes, false), to_device, from_device, 0));
}

API status cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                               size_t bytes, handle stream) {
    return LIVE_CALL(
        copy_between(copy_line(to, from, bytes, true), to_device, from_device, stream));
}

status copy_symbol(const void *symbol, size_t offset, struct transfer t, unsigned side,
                   unsigned direction, handle stream) {
    const struct allocation *a = variable_find(symbol, current_device);
    if (!a) {
        struct finding f;
        finding_start(&f, KIND_BAD_COPY, place_here(),
                      "the symbol is not a __device__ or __constant__ variable");
        finding_fix(&f, "Pass the variable itself: no & before it, and no quotes around it.");
        finding_send(&f);
        return cudaErrorInvalidSymbol;
    }
    *(side == HOST_TO_DEVICE ? &t.to : &t.from) = a->base + offset;
    return direction == ANY_DIRECTION || (direction & side) ? copy_submit(t, direction, stream)
                                                            : cudaErrorInvalidMemcpyDirection;
}

API status cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                              unsigned direction) {
    return LIVE_CALL(copy_symbol(symbol, offset, copy_line(NULL, from, bytes, false),
                                 HOST_TO_DEVICE, direction, 0));
}

API status cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                   size_t offset, unsigned direction, handle stream) {
    return LIVE_CALL(copy_symbol(symbol, offset, copy_line(NULL, from, bytes, true), HOST_TO_DEVICE,
                                 direction, stream));
}

API status cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                unsigned direction) {
    return LIVE_CALL(copy_symbol(symbol, offset, copy_line(to, NULL, bytes, false), DEVICE_TO_HOST,
                                 direction, 0));
}

API status cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                     unsigned direction, handle stream) {
    return LIVE_CALL(copy_symbol(symbol, offset, copy_line(to, NULL, bytes, true), DEVICE_TO_HOST,
                                 direction, stream));
}

static status fill(struct pitched_pointer to, int value, struct extent size, bool async,
                   handle stream) {
    struct transfer t = copy_rows(to.pointer, to.pitch, NULL, 0, size.width, size.height, async);
    t.to_slice = to.pitch * to.height;
    t.depth = size.depth;
    t.value = value;
    return fill_submit(t, stream);
}

static status fill_rows(void *to, size_t pitch, int value, size_t width, size_t height, bool async,
                        handle stream) {
    return fill((struct pitched_pointer){to, pitch, width, height}, value,
                (struct extent){width, height, 1}, async, stream);
}

API status cudaMemset(void *to, int value, size_t bytes) {
    return LIVE_CALL(fill_rows(to, bytes, value, bytes, 1, false, 0));
}

API status cudaMemsetAsync(void *to, int value, size_t bytes, handle stream) {
    return LIVE_CALL(fill_rows(to, bytes, value, bytes, 1, true, stream));
}

API status cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    return LIVE_CALL(fill_rows(to, pitch, value, width, height, false, 0));
}

API status cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                             handle stream) {
    return LIVE_CALL(fill_rows(to, pitch, value, width, height, true, stream));
}

API status cudaMemset3D(struct pitched_pointer to, int value, struct extent size) {
    return LIVE_CALL(fill(to, value, size, false, 0));
}

API status cudaMemset3DAsync(struct pitched_pointer to, int value, struct extent size,
                             handle stream) {
    return LIVE_CALL(fill(to, value, size, true, stream));
}
