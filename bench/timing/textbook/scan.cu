// Prefix sums within segments of 256 values.
#include "timing.h"

__global__ void serial(float *out, const float *in) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * 256;
    float sum = 0;
    for (int i = first; i < first + 256; i++)
        out[i] = sum += in[i];
}
__global__ void kogge_stone(float *out, const float *in) {
    __shared__ float s[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    s[t] = in[i];
    for (int d = 1; d < 256; d *= 2) {
        __syncthreads();
        float v = t >= d ? s[t - d] : 0;
        __syncthreads();
        s[t] += v;
    }
    out[i] = s[t];
}
__global__ void brent_kung(float *out, const float *in) {
    __shared__ float s[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    s[t] = in[i], s[t + 128] = in[i + 128];
    for (int d = 1; d <= 128; d *= 2) {
        __syncthreads();
        int k = (t + 1) * 2 * d - 1;
        if (k < 256)
            s[k] += s[k - d];
    }
    for (int d = 64; d > 0; d /= 2) {
        __syncthreads();
        int k = (t + 1) * 2 * d - 1;
        if (k + d < 256)
            s[k + d] += s[k];
    }
    __syncthreads();
    out[i] = s[t], out[i + 128] = s[t + 128];
}
__global__ void shuffles(float *out, const float *in) {
    __shared__ float totals[8];
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float v = in[i];
    for (int d = 1; d < 32; d *= 2) {
        float u = __shfl_up_sync(~0u, v, d);
        if (lane >= d)
            v += u;
    }
    if (lane == 31)
        totals[warp] = v;
    __syncthreads();
    for (int w = 0; w < warp; w++)
        v += totals[w];
    out[i] = v;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 23;
    float *in = floats(n), *out = floats(n);
    TIME("a-thread-each", serial<<<n / 256 / 128, 128>>>(out, in));
    TIME("kogge-stone", kogge_stone<<<n / 256, 256>>>(out, in));
    TIME("brent-kung", brent_kung<<<n / 256, 128>>>(out, in));
    TIME("shuffles", shuffles<<<n / 256, 256>>>(out, in));
    return finish();
}
