// cause: double. Constants without an f make each step convert to double and back.
#include "timing.h"

template <typename Constant> __global__ void swing(float *out, const float *in, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i], v = 0;
    for (int k = 0; k < steps; k++) {
        v = Constant(0.999) * v - Constant(0.01) * x;
        x = x + Constant(0.01) * v;
    }
    out[i] = x;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 19;
    float *in = floats(n), *out = floats(n);
    TIME("slow", swing<double><<<n / 256, 256>>>(out, in, 300));
    TIME("mended", swing<float><<<n / 256, 256>>>(out, in, 300));
    return finish();
}
