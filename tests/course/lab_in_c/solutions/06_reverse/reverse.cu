#include "point.h"

#define TILE 64

// POINT 1 (2 marks): reverse each block's TILE values in place, through shared memory.
// Check it: make check LAB=06 POINT=1
__global__ void reverse(float *values) {
    // BEGIN SOLUTION 1
    __shared__ float tile[TILE];
    int t = threadIdx.x, base = blockIdx.x * TILE;
    tile[t] = values[base + t];
    __syncthreads();
    values[base + t] = tile[TILE - 1 - t];
    // END SOLUTION
}
