/* Texture and surface objects. A kernel knows one by its place in the simulation's list, plus 1. */
#ifndef WARPSIM_MACHINE_TEXTURE_H
#define WARPSIM_MACHINE_TEXTURE_H

#include "ptx/types.h"

enum addressing { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER };

/* Texels in device memory. Layers and a cube's faces lie as the slices of a box do. */
struct texels {
    uint64_t base, pitch;
    uint32_t size[3]; /* none is 0 */
    uint32_t channels;
    enum type type; /* of a channel */
};

struct texture {
    struct texels texels;
    enum addressing addressing[3];
    uint32_t border[4];
    bool live, is_surface, filters, normalized_coordinates, normalized_values;
};

static inline uint32_t texel_bytes(const struct texels *t) {
    return t->channels * type_bytes(t->type);
}

/* `x` counts bytes. */
static inline uint64_t texel_address(const struct texels *t, uint64_t x, uint64_t y, uint64_t z) {
    return t->base + (z * t->size[1] + y) * t->pitch + x;
}

#endif
