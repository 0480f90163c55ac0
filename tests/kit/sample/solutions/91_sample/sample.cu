#include "point.h"

struct range {
    float least, most;
};

struct summary {
    struct range range;
    bool ordered;
};

// POINT 1 (1 mark): reverse each block's values, through dynamic shared memory.
template <int THREADS> __global__ void reverse(unsigned char *values) {
    // BEGIN SOLUTION 1
    extern __shared__ unsigned char tile[];
    unsigned char *mine = values + blockIdx.x * THREADS;
    tile[threadIdx.x] = mine[threadIdx.x];
    __syncthreads();
    mine[threadIdx.x] = tile[THREADS - 1 - threadIdx.x];
    // END SOLUTION
}

// POINT 2 (2 marks): the range of a, b and *c, and whether a comes before b.
__device__ struct summary summarize(float a, const float &b, const float *c) {
    // BEGIN SOLUTION 2
    return {{fminf(fminf(a, b), *c), fmaxf(fmaxf(a, b), *c)}, a < b};
    // END SOLUTION
}
