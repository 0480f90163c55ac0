// The student's functions as the driver's C sees them. bridge.cu fills these in.
#ifndef SPARSE_BRIDGE_H
#define SPARSE_BRIDGE_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void bridge_map(void *values, const int *start, int cols, struct job job);

// The functions that exist once for each value type.
struct bridge_kernels {
    void (*map_values)(void *values, int count, struct job job, struct shape shape,
                       cudaStream_t stream);
    bridge_map *by_column, *at_once, *in_packs;
};

extern const struct bridge_kernels bridge_int, bridge_float, bridge_double;

// A member of the student's `enum op`.
struct bridge_op {
    const char *name;
    int code;
};

// TYPE and OP of this build.
extern const char bridge_type[];
extern const struct bridge_op bridge_chosen_op;

struct shape bridge_column_shape(int length);
struct rates bridge_measure(int op, int repeats, int count, int value_bytes, double seconds);
void bridge_transpose_times(float *y, const float *values, const int *start, const int *row,
                            int cols, const float *x);

#ifdef __cplusplus
}
#endif

#endif
