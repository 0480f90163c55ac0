/* The copies that a graph's nodes can make too. */
#ifndef WARPSIM_FRONT_CUDA_COPY_H
#define WARPSIM_FRONT_CUDA_COPY_H

#include "front/cuda/transfer.h"

struct position {
    size_t x, y, z;
};

/* cudaMemcpy3DParms. With an array at either end, the width counts its texels, and so does its x.
 */
struct copy_3d {
    handle from_array;
    struct position from_at;
    struct pitched_pointer from;
    handle to_array;
    struct position to_at;
    struct pitched_pointer to;
    struct extent size;
    unsigned direction;
};

struct transfer copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                          size_t width, size_t height, bool async);
struct transfer copy_line(void *to, const void *from, size_t bytes, bool async);
status copy_box(const struct copy_3d *copy, bool async, handle stream);
/* `side` is the direction's bit that says where the variable is. */
status copy_symbol(const void *symbol, size_t offset, struct transfer t, unsigned side,
                   unsigned direction, handle stream);

#endif
