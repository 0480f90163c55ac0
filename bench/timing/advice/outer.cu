// cause: uncoalesced. Neighbouring threads store to different rows of an outer product.
#include "timing.h"

const int n = 4096;

template <bool by_rows> __global__ void outer(float *out, const float *u, const float *v) {
    int a = blockIdx.x * blockDim.x + threadIdx.x, b = blockIdx.y * blockDim.y + threadIdx.y,
        row = by_rows ? b : a, col = by_rows ? a : b;
    out[row * n + col] = u[row] * v[col];
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *u = floats(n), *v = floats(n), *out = floats(n * n);
    dim3 grid(n / 128, n / 2), block(128, 2);
    TIME("slow", outer<false><<<grid, block>>>(out, u, v));
    TIME("mended", outer<true><<<grid, block>>>(out, u, v));
    return finish();
}
