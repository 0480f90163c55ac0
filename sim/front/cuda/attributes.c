/* A kernel's attributes, and how many of its blocks fit on a multiprocessor. */
#include "front/cuda/api.h"
#include "front/cuda/image.h"
#include "machine/occupancy.h"

enum { REGISTERS_PER_THREAD = 32, ATTRIBUTE_MAX_DYNAMIC_SHARED = 8 };

/* The start of cudaFuncAttributes. */
struct attributes {
    size_t shared_bytes, constant_bytes, local_bytes;
    int max_threads, registers, ptx_version, binary_version, cache_mode, max_dynamic_shared;
    int carve_out, cluster[6];
};

static status get_attributes(struct attributes *out, struct kernel *kernel) {
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    const struct program *p = program_of(kernel, current_device);
    struct attributes a = {.shared_bytes = p->shared_bytes,
                           .local_bytes = p->routines.at[0].area_bytes[AREA_ARRAYS],
                           .max_threads = (int)kernel_max_threads(&sim->card, p),
                           .registers = p->assembled.registers ? (int)p->assembled.registers
                                                               : REGISTERS_PER_THREAD,
                           .ptx_version = (int)p->module->target,
                           .binary_version = (int)p->module->target,
                           .max_dynamic_shared = (int)kernel_max_dynamic(&sim->card, kernel, p),
                           .carve_out = -1};
    return GIVE(out, a);
}

API status cudaFuncGetAttributes(struct attributes *out, const void *function) {
    return LIVE_CALL(get_attributes(out, kernel_find(function)));
}

static status set_attribute(struct kernel *kernel, int attribute, int value) {
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    if (attribute != ATTRIBUTE_MAX_DYNAMIC_SHARED)
        return cudaSuccess;
    if ((uint32_t)value >
        sim->card.block_shared_limit - program_of(kernel, current_device)->shared_bytes)
        return cudaErrorInvalidValue;
    kernel->max_dynamic_shared = (uint32_t)value;
    return cudaSuccess;
}

API status cudaFuncSetAttribute(const void *function, int attribute, int value) {
    return LIVE_CALL(set_attribute(kernel_find(function), attribute, value));
}

static status occupancy(int *blocks, struct kernel *kernel, int threads, size_t shared) {
    if (!kernel || threads <= 0)
        return kernel ? cudaErrorInvalidValue : cudaErrorInvalidDeviceFunction;
    const struct program *p = program_of(kernel, current_device);
    return GIVE(blocks, (int)occupancy_of(&sim->card, p, (uint64_t)threads, shared).blocks);
}

API status cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                         int threads, size_t shared) {
    return LIVE_CALL(occupancy(blocks, kernel_find(function), threads, shared));
}

API status cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *function,
                                                                  int threads, size_t shared) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
}
