// cause: occupancy. An oversized shared buffer leaves room for few warps.
#include "timing.h"

__global__ void oversized(float *out, const float *in) {
    extern __shared__ float s[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    s[t] = in[i];
    __syncthreads();
    out[i] = s[t] - (t ? s[t - 1] : 0);
}
__global__ void fitted(float *out, const float *in) {
    __shared__ float s[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    s[t] = in[i];
    __syncthreads();
    out[i] = s[t] - (t ? s[t - 1] : 0);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 24, bytes = 96 * 1024;
    float *in = floats(n), *out = floats(n);
    cudaFuncSetAttribute(oversized, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    TIME("slow", oversized<<<n / 256, 256, bytes>>>(out, in));
    TIME("mended", fitted<<<n / 256, 256>>>(out, in));
    return finish();
}
