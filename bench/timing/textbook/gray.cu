// Turning an RGB picture of bytes to gray.
#include "timing.h"

typedef unsigned char byte;
const int width = 4096, height = 3072;

template <typename T, bool by_rows> __global__ void pixels(byte *out, const byte *in) {
    int a = blockIdx.x * blockDim.x + threadIdx.x, b = blockIdx.y * blockDim.y + threadIdx.y;
    int i = by_rows ? b * width + a : a * width + b;
    out[i] = (byte)(T(0.299) * in[3 * i] + T(0.587) * in[3 * i + 1] + T(0.114) * in[3 * i + 2]);
}
__device__ byte gray(int r, int g, int b) {
    return (77 * r + 150 * g + 29 * b) >> 8;
}
__global__ void four_each(uchar4 *out, const uchar4 *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uchar4 a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
    out[i] = make_uchar4(gray(a.x, a.y, a.z), gray(a.w, b.x, b.y), gray(b.z, b.w, c.x),
                         gray(c.y, c.z, c.w));
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = width * height;
    byte *in = filled<byte>(3 * n, mix), *out = filled<byte>(n, mix);
    dim3 block(16, 16), grid(width / 16, height / 16), turned(height / 16, width / 16);
    TIME("floats", pixels<float, true><<<grid, block>>>(out, in));
    TIME("doubles", pixels<double, true><<<grid, block>>>(out, in));
    TIME("by-columns", pixels<float, false><<<turned, block>>>(out, in));
    TIME("blocks-of-8x8",
         pixels<float, true><<<dim3(width / 8, height / 8), dim3(8, 8)>>>(out, in));
    TIME("four-each", four_each<<<n / 1024, 256>>>((uchar4 *)out, (uchar4 *)in));
    return finish();
}
