// cause: divergence. Neighbouring lanes take four different branches.
#include "timing.h"

template <bool by_warps> __global__ void iterate(float *out, const float *in, int n, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, kind = by_warps ? i / 32 % 4 : i % 4;
    int place = by_warps ? i / 128 * 32 + i % 32 : i / 4;
    float v = in[kind * (n / 4) + place];
    if (kind == 0)
        for (int k = 0; k < steps; k++)
            v = 3.7f * v * (1 - v);
    else if (kind == 1)
        for (int k = 0; k < steps; k++)
            v = 1 - 1.4f * v * v;
    else if (kind == 2)
        for (int k = 0; k < steps; k++)
            v = v * (2.5f - 2.5f * v * v);
    else
        for (int k = 0; k < steps; k++)
            v = 1.9f * fabsf(v - 0.5f);
    out[kind * (n / 4) + place] = v;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 19;
    float *in = floats(n), *out = floats(n);
    TIME("slow", iterate<false><<<n / 256, 256>>>(out, in, n, 600));
    TIME("mended", iterate<true><<<n / 256, 256>>>(out, in, n, 600));
    return finish();
}
