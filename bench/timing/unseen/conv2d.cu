// A 5 by 5 convolution of a picture of floats.
#include "timing.h"

const int w = 2560, h = 2048, pitch = w + 4;
__constant__ float mask[25];

template <bool constant> __global__ void direct(float *out, const float *in, const float *m) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int r = 0; r < 5; r++)
        for (int c = 0; c < 5; c++)
            sum += in[(y + r) * pitch + x + c] * (constant ? mask[r * 5 + c] : m[r * 5 + c]);
    out[y * w + x] = sum;
}
template <int side> __global__ void tiled(float *out, const float *in) {
    __shared__ float s[side + 4][side + 4];
    int x = blockIdx.x * side, y = blockIdx.y * side, tx = threadIdx.x, ty = threadIdx.y;
    for (int r = ty; r < side + 4; r += side)
        for (int c = tx; c < side + 4; c += side)
            s[r][c] = in[(y + r) * pitch + x + c];
    __syncthreads();
    float sum = 0;
    for (int r = 0; r < 5; r++)
        for (int c = 0; c < 5; c++)
            sum += s[ty + r][tx + c] * mask[r * 5 + c];
    out[(y + ty) * w + x + tx] = sum;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *in = floats(pitch * (h + 4)), *out = floats(w * h), *m = floats(25), host[25];
    for (int k = 0; k < 25; k++)
        host[k] = 0.04f;
    cudaMemcpyToSymbol(mask, host, sizeof host);
    TIME("global-mask", direct<false><<<dim3(w / 16, h / 16), dim3(16, 16)>>>(out, in, m));
    TIME("constant-mask", direct<true><<<dim3(w / 32, h / 8), dim3(32, 8)>>>(out, in, m));
    TIME("tall-blocks", direct<true><<<dim3(w / 4, h / 64), dim3(4, 64)>>>(out, in, m));
    TIME("tiles-of-8", tiled<8><<<dim3(w / 8, h / 8), dim3(8, 8)>>>(out, in));
    TIME("tiles-of-32", tiled<32><<<dim3(w / 32, h / 32), dim3(32, 32)>>>(out, in));
    return finish();
}
