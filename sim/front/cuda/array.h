/* CUDA arrays: device memory whose rows of texels lie one after another. */
#ifndef WARPSIM_FRONT_CUDA_ARRAY_H
#define WARPSIM_FRONT_CUDA_ARRAY_H

#include "front/cuda/api.h"

struct channel_format {
    int bits[4], kind;
};

struct array {
    struct texels texels;
    struct channel_format format;
    struct extent size; /* as it was asked for */
    unsigned flags;
};

enum { ARRAY_FOR_SURFACES = 2 };

static inline const struct array *array_find(handle h) {
    return handle_object(HANDLE_ARRAY, h);
}

/* Fills in the channels and their type. */
status texels_of_format(struct texels *texels, const struct channel_format *format);

#endif
