// cause: uncoalesced. Each thread reads its own row, so a warp's loads are far apart.
#include "timing.h"

const int rows = 1 << 18, cols = 128;

// The mended version keeps the table column by column.
template <bool by_columns> __global__ void means(float *out, const float *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < cols; j++)
        sum += in[by_columns ? j * rows + i : i * cols + j];
    out[i] = sum / cols;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *in = floats(rows * cols), *out = floats(rows);
    TIME("slow", means<false><<<rows / 256, 256>>>(out, in));
    TIME("mended", means<true><<<rows / 256, 256>>>(out, in));
    return finish();
}
