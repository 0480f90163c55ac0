// Layer normalisation of rows of 768 values.
#include "timing.h"

const int rows = 12288, cols = 768;

__device__ float warp_sum(float v) {
    for (int d = 16; d > 0; d /= 2)
        v += __shfl_xor_sync(~0u, v, d);
    return v;
}
template <int lanes> __global__ void fused(float *out, const float *in, const float *gain) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) / lanes * cols, lane = threadIdx.x % lanes;
    float sum = 0, squares = 0;
    for (int j = lane; j < cols; j += lanes) {
        float v = in[first + j];
        sum += v, squares += v * v;
    }
    if (lanes > 1)
        sum = warp_sum(sum), squares = warp_sum(squares);
    float mean = sum / cols, scale = rsqrtf(squares / cols - mean * mean + 1e-5f);
    for (int j = lane; j < cols; j += lanes)
        out[first + j] = (in[first + j] - mean) * scale * gain[j];
}
__global__ void moment(float *out, const float *in, bool square) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    float sum = 0;
    for (int j = threadIdx.x % 32; j < cols; j += 32) {
        float v = in[row * cols + j];
        sum += square ? v * v : v;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        out[row] = sum / cols;
}
__global__ void apply(float *out, const float *in, const float *gain, const float *m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, row = i / cols;
    out[i] = (in[i] - m[row]) / sqrtf(m[rows + row] - m[row] * m[row] + 1e-5f) * gain[i % cols];
}
__global__ void block_each(float *out, const float *in, const float *gain) {
    __shared__ float s[2][32];
    int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x;
    float v = in[i], a = warp_sum(v), b = warp_sum(v * v);
    if (t % 32 == 0)
        s[0][t / 32] = a, s[1][t / 32] = b;
    __syncthreads();
    bool used = t % 32 < cols / 32;
    a = warp_sum(used ? s[0][t % 32] : 0) / cols, b = warp_sum(used ? s[1][t % 32] : 0) / cols;
    out[i] = (v - a) * rsqrtf(b - a * a + 1e-5f) * gain[t];
}
static void in_steps(float *out, const float *in, const float *gain, float *m) {
    moment<<<rows / 8, 256>>>(m, in, false);
    moment<<<rows / 8, 256>>>(m + rows, in, true);
    apply<<<rows * cols / 256, 256>>>(out, in, gain, m);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *in = floats(rows * cols), *out = floats(rows * cols), *gain = floats(cols),
          *m = floats(2 * rows);
    TIME("a-thread-each", fused<1><<<rows / 128, 128>>>(out, in, gain));
    TIME("three-kernels", in_steps(out, in, gain, m));
    TIME("a-warp-each", fused<32><<<rows / 8, 256>>>(out, in, gain));
    TIME("a-block-each", block_each<<<rows, cols>>>(out, in, gain));
    return finish();
}
