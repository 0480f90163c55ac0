// cause: slow-math. A Fourier series uses sinf and division where fast ones would do.
#include "timing.h"

template <bool fast> __global__ void series(float *out, const float *in, int terms) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i], sum = 0, k = 1;
    for (int j = 0; j < terms; j++, k += 2)
        sum += fast ? __fdividef(__sinf(k * x), k + x) : sinf(k * x) / (k + x);
    out[i] = sum;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 19;
    float *in = floats(n), *out = floats(n);
    TIME("slow", series<false><<<n / 256, 256>>>(out, in, 64));
    TIME("mended", series<true><<<n / 256, 256>>>(out, in, 64));
    return finish();
}
