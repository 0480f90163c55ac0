#include "front/cuda/array.h"

#include "front/cuda/imports.h"
#include "front/cuda/submit.h"

enum { SIGNED, UNSIGNED, REAL, NO_FORMAT };

API struct channel_format cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (struct channel_format){{x, y, z, w}, kind};
}

status texels_of_format(struct texels *t, const struct channel_format *format) {
    int bits = format->bits[0];
    if (format->kind > NO_FORMAT)
        unsupported("compressed and packed formats of texel");
    bool fits = (bits == 8 && format->kind != REAL) || bits == 16 || bits == 32;
    for (t->channels = 0; t->channels < 4 && format->bits[t->channels] == bits;)
        t->channels++;
    for (uint32_t i = t->channels; i < 4; i++)
        fits &= !format->bits[i];
    if (!fits || t->channels == 3 || format->kind < SIGNED || format->kind == NO_FORMAT)
        return cudaErrorInvalidChannelDescriptor;
    t->type = format->kind == REAL ? (bits == 16 ? TY_F16 : TY_F32)
                                   : (format->kind == SIGNED ? TY_S8 : TY_U8) + bits / 16;
    return cudaSuccess;
}

static status allocate(handle *out, const struct channel_format *format, struct extent size,
                       unsigned flags) {
    enum { MAX_SIDE = 1 << 17 };
    if (!out || !format || !size.width || MAX(size.width, MAX(size.height, size.depth)) > MAX_SIDE)
        return cudaErrorInvalidValue;
    struct array array = {{.size = {(uint32_t)size.width, (uint32_t)MAX(size.height, 1),
                                    (uint32_t)MAX(size.depth, 1)}},
                          *format,
                          size,
                          flags};
    struct texels *t = &array.texels;
    status error = texels_of_format(t, format);
    if (error)
        return error;
    t->pitch = size.width * texel_bytes(t);
    struct allocation *a = memory_allocate(&sim->memory, IN_DEVICE, FROM_MALLOC, current_device,
                                           t->pitch * t->size[1] * t->size[2], place_here());
    if (!a)
        return cudaErrorMemoryAllocation;
    a->is_array = true;
    t->base = a->base;
    *out = handle_new(HANDLE_ARRAY, xcopy(&array, sizeof array));
    return cudaSuccess;
}

API status cudaMallocArray(handle *out, const struct channel_format *format, size_t width,
                           size_t height, unsigned flags) {
    return LIVE_CALL(allocate(out, format, (struct extent){width, height, 0}, flags));
}

API status cudaMalloc3DArray(handle *out, const struct channel_format *format, struct extent size,
                             unsigned flags) {
    return LIVE_CALL(allocate(out, format, size, flags));
}

static status release(handle h) {
    struct array *array = handle_object(HANDLE_ARRAY, h);
    if (!array)
        return h ? cudaErrorInvalidResourceHandle : cudaSuccess;
    struct allocation *a = memory_near(&sim->memory, array->texels.base);
    status error = wait_for_device(current_device);
    if (a && !a->freed)
        sim_release(sim, a, place_here());
    free(array);
    handle_drop(h);
    return error;
}

API status cudaFreeArray(handle array) {
    return LIVE_CALL(release(array));
}

static status describe(const struct array *array, struct channel_format *format,
                       struct extent *size, unsigned *flags) {
    if (!array)
        return cudaErrorInvalidResourceHandle;
    (void)GIVE(format, array->format), (void)GIVE(size, array->size);
    (void)GIVE(flags, array->flags);
    return cudaSuccess;
}

API status cudaArrayGetInfo(struct channel_format *format, struct extent *size, unsigned *flags,
                            handle array) {
    return LIVE_CALL(describe(array_find(array), format, size, flags));
}

API status cudaGetChannelDesc(struct channel_format *format, handle array) {
    return LIVE_CALL(describe(array_find(array), format, NULL, NULL));
}
