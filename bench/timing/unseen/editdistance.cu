// Edit distances of many pairs of strings of 32 letters.
#include "timing.h"

const int n = 1 << 16, length = 32;

template <int unroll> __device__ int distance(int *row, int step, const char *a, const char *b) {
#pragma unroll unroll
    for (int j = 0; j < length; j++)
        row[j * step] = j + 1;
    int left = 0;
#pragma unroll 1
    for (int i = 0; i < length; i++) {
        int corner = i;
        char letter = a[i * n];
        left = i + 1;
#pragma unroll unroll
        for (int j = 0; j < length; j++) {
            int up = row[j * step];
            left = min(min(left, up) + 1, corner + (letter != b[j * n]));
            row[j * step] = left, corner = up;
        }
    }
    return left;
}
template <int unroll> __global__ void own_row(int *out, const char *a, const char *b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, row[length];
    out[i] = distance<unroll>(row, 1, a + i, b + i);
}
template <bool interleaved> __global__ void shared_row(int *out, const char *a, const char *b) {
    __shared__ int s[128 * length];
    int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x;
    out[i] = distance<4>(interleaved ? s + t : s + t * length, interleaved ? 128 : 1, a + i, b + i);
}
__global__ void global_row(int *out, const char *a, const char *b, int *rows) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = distance<4>(rows + i, n, a + i, b + i);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    char *a = filled<char>(2 * n * length, [](unsigned i) { return 'a' + mix(i) % 4; }),
         *b = a + n * length;
    int *out = filled<int>(n, mix), *rows = filled<int>(n * length, mix);
    TIME("global-row", global_row<<<n / 128, 128>>>(out, a, b, rows));
    TIME("local-row", own_row<4><<<n / 128, 128>>>(out, a, b));
    TIME("shared-row", shared_row<false><<<n / 128, 128>>>(out, a, b));
    TIME("shared-interleaved", shared_row<true><<<n / 128, 128>>>(out, a, b));
    TIME("registers", own_row<length><<<n / 128, 128>>>(out, a, b));
    return finish();
}
