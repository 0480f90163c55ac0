// A dense matrix times a vector.
#include "timing.h"

const int n = 5120;

template <bool row_major> __global__ void thread_each(float *y, const float *a, const float *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[row_major ? i * n + j : j * n + i] * x[j];
    y[i] = sum;
}
__global__ void split(float *y, const float *a, const float *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = blockIdx.y * 64; j < blockIdx.y * 64 + 64; j++)
        sum += a[j * n + i] * x[j];
    atomicAdd(&y[i], sum);
}
__global__ void warp_each(float *y, const float *a, const float *x) {
    int i = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    float sum = 0;
    for (int j = threadIdx.x % 32; j < n; j += 32)
        sum += a[i * n + j] * x[j];
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(~0u, sum, d);
    if (threadIdx.x % 32 == 0)
        y[i] = sum;
}
__global__ void shared_atomic(float *y, const float *a, const float *x) {
    __shared__ float total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    float sum = 0;
    for (int j = threadIdx.x; j < n; j += blockDim.x)
        sum += a[blockIdx.x * n + j] * x[j];
    atomicAdd(&total, sum);
    __syncthreads();
    if (threadIdx.x == 0)
        y[blockIdx.x] = total;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *a = floats(n * n), *x = floats(n), *y = floats(n);
    TIME("threads-row-major", thread_each<true><<<n / 128, 128>>>(y, a, x));
    TIME("threads-column-major", thread_each<false><<<n / 128, 128>>>(y, a, x));
    TIME("split-columns", split<<<dim3(n / 256, n / 64), 256>>>(y, a, x));
    TIME("a-warp-each", warp_each<<<n / 8, 256>>>(y, a, x));
    TIME("shared-atomic", shared_atomic<<<n, 64>>>(y, a, x));
    return finish();
}
