// Odd-even transposition sorts of lists of 128 values.
#include "timing.h"

__global__ void phase(float *v, int odd) {
    int k = 2 * threadIdx.x + odd, i = blockIdx.x * 128 + k;
    if (k < 127) {
        float a = v[i], b = v[i + 1];
        v[i] = fminf(a, b), v[i + 1] = fmaxf(a, b);
    }
}
template <bool shared> __global__ void whole(float *out, const float *in) {
    __shared__ float s[128];
    int t = threadIdx.x, first = blockIdx.x * 128;
    float *v = shared ? s : out + first;
    v[t] = in[first + t], v[t + 64] = in[first + t + 64];
    __syncthreads();
    for (int p = 0; p < 128; p++) {
        int k = 2 * t + p % 2;
        if (k < 127) {
            float a = v[k], b = v[k + 1];
            v[k] = fminf(a, b), v[k + 1] = fmaxf(a, b);
        }
        __syncthreads();
    }
    if (shared)
        out[first + t] = v[t], out[first + t + 64] = v[t + 64];
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int lists = 3000;
    float *in = floats(lists * 128), *out = floats(lists * 128);
    TIME("a-launch-a-phase", for (int p = 0; p < 128; p++) phase<<<lists, 64>>>(out, p % 2));
    TIME("in-global", whole<false><<<lists, 64>>>(out, in));
    TIME("in-shared", whole<true><<<lists, 64>>>(out, in));
    return finish();
}
