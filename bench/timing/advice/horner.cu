// cause: small-grid. Twelve blocks evaluate a polynomial at all the points.
#include "timing.h"

template <int blocks> __global__ void horner(float *out, const float *in, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blocks * blockDim.x) {
        float x = in[i], sum = 0;
#pragma unroll
        for (int k = 40; k > 0; k--)
            sum = sum * x + 1.0f / k;
        out[i] = sum;
    }
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 6 << 20;
    float *in = floats(n), *out = floats(n);
    TIME("slow", horner<12><<<12, 512>>>(out, in, n));
    TIME("mended", horner<2048><<<2048, 512>>>(out, in, n));
    return finish();
}
