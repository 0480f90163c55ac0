// The softmax of each row of a matrix.
#include "timing.h"

const int rows = 8192, cols = 1024;

__global__ void thread_each(float *out, const float *in) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * cols;
    float top = -1e30f, sum = 0;
    for (int j = 0; j < cols; j++)
        top = fmaxf(top, in[first + j]);
    for (int j = 0; j < cols; j++)
        sum += expf(in[first + j] - top);
    for (int j = 0; j < cols; j++)
        out[first + j] = expf(in[first + j] - top) / sum;
}
__global__ void block_each(float *out, const float *in) {
    __shared__ float s[256];
    int t = threadIdx.x, first = blockIdx.x * cols;
    float top = -1e30f, sum = 0;
    for (int j = t; j < cols; j += 256)
        top = fmaxf(top, in[first + j]);
    s[t] = top;
    __syncthreads();
    for (int d = 128; d > 0; d /= 2) {
        if (t < d)
            s[t] = fmaxf(s[t], s[t + d]);
        __syncthreads();
    }
    top = s[0];
    __syncthreads();
    for (int j = t; j < cols; j += 256)
        sum += out[first + j] = expf(in[first + j] - top);
    s[t] = sum;
    __syncthreads();
    for (int d = 128; d > 0; d /= 2) {
        if (t < d)
            s[t] += s[t + d];
        __syncthreads();
    }
    for (int j = t; j < cols; j += 256)
        out[first + j] /= s[0];
}
__device__ float warp_max(float v) {
    for (int d = 16; d > 0; d /= 2)
        v = fmaxf(v, __shfl_xor_sync(~0u, v, d));
    return v;
}
__device__ float warp_sum(float v) {
    for (int d = 16; d > 0; d /= 2)
        v += __shfl_xor_sync(~0u, v, d);
    return v;
}
__global__ void warp_each(float *out, const float *in) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * cols, lane = threadIdx.x % 32;
    float top = -1e30f, sum = 0;
    for (int j = lane; j < cols; j += 32)
        top = fmaxf(top, in[first + j]);
    top = warp_max(top);
    for (int j = lane; j < cols; j += 32)
        sum += expf(in[first + j] - top);
    sum = warp_sum(sum);
    for (int j = lane; j < cols; j += 32)
        out[first + j] = expf(in[first + j] - top) / sum;
}
__global__ void in_registers(float *out, const float *in) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * cols + threadIdx.x % 32;
    float v[32], top = -1e30f, sum = 0;
#pragma unroll
    for (int j = 0; j < 32; j++)
        top = fmaxf(top, v[j] = in[first + 32 * j]);
    top = warp_max(top);
#pragma unroll
    for (int j = 0; j < 32; j++)
        sum += v[j] = __expf(v[j] - top);
    float scale = 1 / warp_sum(sum);
#pragma unroll
    for (int j = 0; j < 32; j++)
        out[first + 32 * j] = v[j] * scale;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *in = floats(rows * cols), *out = floats(rows * cols);
    TIME("a-thread-each", thread_each<<<rows / 64, 64>>>(out, in));
    TIME("a-block-each", block_each<<<rows, 256>>>(out, in));
    TIME("a-warp-each", warp_each<<<rows / 4, 128>>>(out, in));
    TIME("in-registers", in_registers<<<rows / 4, 128>>>(out, in));
    return finish();
}
