// Lab 03: a toy computation on a sparse matrix. The handout is labs/03_sparse_toy/README.md.
//
// `template <typename T>` makes one function serve int, float and double: read T as that type.
// Keep each POINT's name and parameters as they are. You may add helpers, kernels and macros.
#include "sparse.cuh" // in labs/03_sparse_toy: read it first

// `make lab03 OP=div` chooses OP_DIV. Add a name here to make an operation of your own.
enum op { OP_NONE, OP_TOY, OP_DIV, OP_ADD };

// POINT 1 (2 marks): do the operation once on a float or a double, in T's own precision.
// toy is v *= v + v*v; div and add have /= and += in place of *=; none leaves v as it is.
// Check it: make check LAB=03 POINT=1
template <typename T> __device__ T operate(T v, enum op op) {
    // TODO: your code here (about 10 lines)
    return NOT_WRITTEN(1);
}

// POINT 2 (2 marks): the same for the value type int. Sums and products wrap around modulo 2^32
// with no signed overflow, division is C's signed division, and dividing by zero gives 0.
// Check it: make check LAB=03 POINT=2
__host__ __device__ int operate_int(int v, enum op op) {
    // TODO: your code here (about 12 lines)
    return NOT_WRITTEN(2);
}

// POINT 3 (2 marks): the launch shape for a column of `length` values, from 1 to 2 * 10^9.
// Threads: the length in whole warps, but at most 1024. Blocks: the fewest that cover the column.
// Check it: make check LAB=03 POINT=3
struct shape column_shape(int length) {
    // TODO: your code here (about 4 lines)
    return NOT_WRITTEN(3);
}

// POINT 4 (3 marks): map every value, with one launch for each column that has any, on at most
// 8 streams. Column c is values[start[c]] to values[start[c + 1] - 1]. `values` is device memory
// and `start` host memory. A long column needs many threads. Destroy the streams that you create.
// Check it: make check LAB=03 POINT=4
template <typename T> void map_by_column(T *values, const int *start, int cols, struct job job) {
    // TODO: your code here (about 14 lines)
    NOT_WRITTEN(4);
}

// POINT 5 (2 marks): map every value with one launch for the whole matrix, which may have no
// values at all. The parameters are those of POINT 4.
// Check it: make check LAB=03 POINT=5
template <typename T> void map_at_once(T *values, const int *start, int cols, struct job job) {
    // TODO: your code here (about 4 lines)
    NOT_WRITTEN(5);
}

// POINT 6 (4 marks): a kernel that maps `count` values, loading and storing 16 bytes at a time.
// `values` is aligned to 16 bytes, but count need not be a multiple of Pack<T>::length.
// The driver launches blocks of 256 threads, with more threads than there are whole packs: share
// the packs out among them.
// Check it: make check LAB=03 POINT=6
template <typename T> __global__ void map_packs(T *values, int count, struct job job) {
    // TODO: your code here (about 12 lines)
    NOT_WRITTEN(6);
}

// POINT 7 (2 marks): the rates of a run that did `op` `repeats` times on each of `count` values
// of `value_bytes` bytes, in `seconds`. Each +, * and / of the formula is one flop, for int too,
// and each value is loaded once and stored once. count >= 1, and repeats <= 10^6.
// Check it: make check LAB=03 POINT=7
struct rates measure(enum op op, int repeats, int count, int value_bytes, double seconds) {
    // TODO: your code here (about 6 lines)
    return NOT_WRITTEN(7);
}

// POINT 8 (3 marks): a kernel for y = transpose(A) * x, where y[c] is the sum of
// values[k] * x[row[k]] over column c's entries k. Give each column one warp, and use no atomics,
// so that every run gives the same bits. All five arrays are device memory.
// The driver launches blocks of 128 threads, with more warps than there are columns.
// Check it: make check LAB=03 POINT=8
__global__ void transpose_times(float *y, const float *values, const int *start, const int *row,
                                int cols, const float *x) {
    // TODO: your code here (about 11 lines)
    NOT_WRITTEN(8);
}
