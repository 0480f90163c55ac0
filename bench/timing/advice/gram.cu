// cause: bank-conflicts. A warp reads down a column of a shared tile that is 32 wide.
#include "timing.h"

template <int pad> __global__ void distances(float *out, const float *in) {
    __shared__ float s[32][32 + pad];
    int x = threadIdx.x, first = blockIdx.x * 1024;
    for (int y = threadIdx.y; y < 32; y += 8)
        s[y][x] = in[first + y * 32 + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += blockDim.y) {
        float sum = 0;
        for (int k = 0; k < 32; k++)
            sum += fabsf(s[y][k] - s[x][k]);
        out[first + y * 32 + x] = sum;
    }
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int groups = 4096;
    float *in = floats(groups * 1024), *out = floats(groups * 1024);
    TIME("slow", distances<0><<<groups, dim3(32, 8)>>>(out, in));
    TIME("mended", distances<1><<<groups, dim3(32, 8)>>>(out, in));
    return finish();
}
