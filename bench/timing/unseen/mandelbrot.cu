// Escape times of the Mandelbrot set.
#include "timing.h"

const int side = 1024;

template <typename T, bool root> __device__ int escape(int px, int py) {
    T cx = T(3) * px / side - 2, cy = T(3) * py / side - T(1.5), x = 0, y = 0;
    int k = 0;
    while (k < 256 && (root ? sqrt(x * x + y * y) < 2 : x * x + y * y < 4)) {
        T next = x * x - y * y + cx;
        y = 2 * x * y + cy, x = next, k++;
    }
    return k;
}
template <typename T, bool root> __global__ void pixels(int *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * side + x] = escape<T, root>(x, y);
}
__global__ void strips(int *out) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * 64;
    for (int i = first; i < first + 64; i++)
        out[i] = escape<float, false>(i % side, i / side);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    int *out = filled<int>(side * side, mix);
    dim3 grid(side / 16, side / 16), block(16, 16);
    TIME("float", pixels<float, false><<<grid, block>>>(out));
    TIME("double", pixels<double, false><<<grid, block>>>(out));
    TIME("with-a-root", pixels<float, true><<<grid, block>>>(out));
    TIME("blocks-of-4x2", pixels<float, false><<<dim3(side / 4, side / 2), dim3(4, 2)>>>(out));
    TIME("64-pixels-each", strips<<<side * side / 64 / 128, 128>>>(out));
    return finish();
}
