// A sparse matrix in ELL form times a vector.
#include "timing.h"

const int n = 1 << 20, each = 12;

template <typename T, bool by_columns>
__global__ void product(T *y, const T *a, const int *col, const T *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T sum = 0;
    for (int k = 0; k < each; k++) {
        int at = by_columns ? k * n + i : i * each + k;
        sum += a[at] * x[col[at]];
    }
    y[i] = sum;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *a = floats(n * each), *x = floats(n), *y = floats(n);
    double *d = filled<double>(n * (each + 2), [](unsigned i) { return i % 9 * 0.1; });
    int *band = filled<int>(n * each, [](unsigned i) { return (i + i / n * 100) % n; });
    int *band_rows =
        filled<int>(n * each, [](unsigned i) { return (i / each + i % each * 100) % n; });
    int *any = filled<int>(n * each, [](unsigned i) { return mix(i) % n; });
    TIME("banded-row-major", product<float, false><<<n / 256, 256>>>(y, a, band_rows, x));
    TIME("banded-column-major", product<float, true><<<n / 256, 256>>>(y, a, band, x));
    TIME("banded-double", product<double, true><<<n / 256, 256>>>(d, d + 2 * n, band, d + n));
    TIME("random", product<float, true><<<n / 256, 256>>>(y, a, any, x));
    TIME("random-double", product<double, true><<<n / 256, 256>>>(d, d + 2 * n, any, d + n));
    return finish();
}
