// cause: small-blocks. Two pictures are blended by blocks of eight threads.
#include "timing.h"

const int w = 4096, h = 2048;

template <int across, int down> __global__ void blend(float *out, const float *a, const float *b) {
    int i = (blockIdx.y * down + threadIdx.y) * w + blockIdx.x * across + threadIdx.x;
    out[i] = 0.3f * a[i] + 0.7f * b[i];
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *a = floats(w * h), *b = floats(w * h), *out = floats(w * h);
    TIME("slow", blend<8, 1><<<dim3(w / 8, h), dim3(8, 1)>>>(out, a, b));
    TIME("mended", blend<256, 1><<<dim3(w / 256, h), dim3(256, 1)>>>(out, a, b));
    return finish();
}
