// The eight smallest values in each of many lists of 128.
#include "timing.h"

const int n = 1 << 16, length = 128, keep = 8;

template <bool shared> __global__ void insertion(float *out, const float *in) {
    __shared__ float s[shared ? 128 * keep : 1];
    float own[keep], *best = shared ? s + threadIdx.x * keep : own;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < keep; k++)
        best[k] = 2;
    for (int j = 0; j < length; j++) {
        float v = in[j * n + i];
        if (v < best[keep - 1]) {
            int k = keep - 1;
            for (; k > 0 && best[k - 1] > v; k--)
                best[k] = best[k - 1];
            best[k] = v;
        }
    }
    for (int k = 0; k < keep; k++)
        out[k * n + i] = best[k];
}
__global__ void passes(float *out, const float *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float last = -1;
    for (int k = 0; k < keep; k++) {
        float least = 2;
        for (int j = 0; j < length; j++) {
            float v = in[j * n + i];
            if (v > last && v < least)
                least = v;
        }
        out[k * n + i] = last = least;
    }
}
__global__ void exchanges(float *out, const float *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float best[keep];
    for (int k = 0; k < keep; k++)
        best[k] = 2;
    for (int j = 0; j < length; j++) {
        float v = in[j * n + i];
        for (int k = 0; k < keep; k++) {
            float low = fminf(v, best[k]);
            v = fmaxf(v, best[k]), best[k] = low;
        }
    }
    for (int k = 0; k < keep; k++)
        out[k * n + i] = best[k];
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *in = floats(n * length), *out = floats(n * keep);
    TIME("local-insertion", insertion<false><<<n / 128, 128>>>(out, in));
    TIME("shared-insertion", insertion<true><<<n / 128, 128>>>(out, in));
    TIME("eight-passes", passes<<<n / 128, 128>>>(out, in));
    TIME("exchanges", exchanges<<<n / 128, 128>>>(out, in));
    return finish();
}
