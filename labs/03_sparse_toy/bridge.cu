// Compiles the student's file for all three value types and hands it to the driver.
// Every name defined after the #include starts with "bridge", to keep clear of the student's.
#include "bridge.h"

#include "sparse.cu"

#define BRIDGE_QUOTE(word) #word
#define BRIDGE_TEXT(macro) BRIDGE_QUOTE(macro)

template <typename T> __device__ T bridge_operate(T v, enum op op) {
    return operate(v, op);
}

template <> __device__ int bridge_operate(int v, enum op op) {
    return operate_int(v, op);
}

template <typename T> __device__ T apply(T v, struct job job) {
    if (job.step == job.JOB_YOURS) {
        for (int i = 0; i < job.repeats; i++)
            v = bridge_operate(v, LAB_OP);
    } else if (job.step == job.JOB_CLASSIC) {
        for (int i = 0; i < job.repeats; i++)
            v *= fmaf(v, v, v);
    } else {
        v += job.repeats;
    }
    return v;
}

template <typename T> constexpr struct bridge_kernels bridge_kernels_for() {
    return {
        [](void *values, int count, struct job job, struct shape shape, cudaStream_t stream) {
            map_values<<<shape.blocks, shape.threads, 0, stream>>>((T *)values, count, job);
        },
        [](void *values, const int *start, int cols, struct job job) {
            map_by_column((T *)values, start, cols, job);
        },
        [](void *values, const int *start, int cols, struct job job) {
            map_at_once((T *)values, start, cols, job);
        },
        [](void *values, const int *start, int cols, struct job job) {
            int count = start[cols];
            map_packs<<<count / Pack<T>::length / 256 + 1, 256>>>((T *)values, count, job);
        },
    };
}

const struct bridge_kernels bridge_int = bridge_kernels_for<int>();
const struct bridge_kernels bridge_float = bridge_kernels_for<float>();
const struct bridge_kernels bridge_double = bridge_kernels_for<double>();

const char bridge_type[] = BRIDGE_TEXT(LAB_TYPE);
const struct bridge_op bridge_chosen_op = {BRIDGE_TEXT(LAB_OP_NAME), LAB_OP};

struct shape bridge_column_shape(int length) {
    return column_shape(length);
}

struct rates bridge_measure(int op, int repeats, int count, int value_bytes, double seconds) {
    return measure((enum op)op, repeats, count, value_bytes, seconds);
}

void bridge_transpose_times(float *y, const float *values, const int *start, const int *row,
                            int cols, const float *x) {
    transpose_times<<<cols / 4 + 1, 128>>>(y, values, start, row, cols, x);
}
