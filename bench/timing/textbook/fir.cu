// A 1-D convolution with 17 taps.
#include "timing.h"

const int taps = 17;
__constant__ float weights[taps];

__global__ void in_memory(float *out, const float *in, const float *w) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 0;
    for (int k = 0; k < taps; k++)
        out[i] += in[i + k] * w[k];
}
__global__ void global_weights(float *out, const float *in, const float *w) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < taps; k++)
        sum += in[i + k] * w[k];
    out[i] = sum;
}
__global__ void constant_weights(float *out, const float *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < taps; k++)
        sum += in[i + k] * weights[k];
    out[i] = sum;
}
__global__ void tiled(float *out, const float *in) {
    __shared__ float s[256 + taps];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    s[t] = in[i];
    if (t < taps - 1)
        s[256 + t] = in[i + 256];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < taps; k++)
        sum += s[t + k] * weights[k];
    out[i] = sum;
}
__global__ void four_each(float4 *out, const float4 *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v[20], sum[4] = {};
    for (int k = 0; k < 5; k++) {
        float4 q = in[i + k];
        v[4 * k] = q.x, v[4 * k + 1] = q.y, v[4 * k + 2] = q.z, v[4 * k + 3] = q.w;
    }
    for (int j = 0; j < 4; j++)
        for (int k = 0; k < taps; k++)
            sum[j] += v[j + k] * weights[k];
    out[i] = make_float4(sum[0], sum[1], sum[2], sum[3]);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 23;
    float *in = floats(n + 32), *out = floats(n), *w = floats(taps), host[taps];
    for (int k = 0; k < taps; k++)
        host[k] = 1.0f / (k + 2);
    cudaMemcpyToSymbol(weights, host, sizeof host);
    TIME("sum-in-memory", in_memory<<<n / 256, 256>>>(out, in, w));
    TIME("global-weights", global_weights<<<n / 256, 256>>>(out, in, w));
    TIME("constant-weights", constant_weights<<<n / 256, 256>>>(out, in));
    TIME("tiled", tiled<<<n / 256, 256>>>(out, in));
    TIME("four-each", four_each<<<n / 1024, 256>>>((float4 *)out, (float4 *)in));
    return finish();
}
