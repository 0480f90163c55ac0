// SAXPY on vectors that start and end on the host.
#include "timing.h"

const int n = 1 << 20;

__global__ void saxpy(float *z, const float *x, const float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    z[i] = 2 * x[i] + y[i];
}
static void trip(float *host, float *d, int parts, cudaStream_t *streams, int count) {
    int each = n / parts;
    size_t bytes = each * sizeof(float);
    for (int p = 0; p < parts; p++) {
        cudaStream_t s = streams[p % count];
        float *h = host + p * each, *x = d + p * each;
        cudaMemcpyAsync(x, h, bytes, cudaMemcpyHostToDevice, s);
        cudaMemcpyAsync(x + n, h + n, bytes, cudaMemcpyHostToDevice, s);
        saxpy<<<each / 256, 256, 0, s>>>(x + 2 * n, x, x + n);
        cudaMemcpyAsync(h + 2 * n, x + 2 * n, bytes, cudaMemcpyDeviceToHost, s);
    }
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *d = floats(3 * n), *pageable = (float *)malloc(3 * n * sizeof(float)), *pinned;
    cudaMallocHost(&pinned, 3 * n * sizeof(float));
    for (int i = 0; i < 3 * n; i++)
        pageable[i] = pinned[i] = i % 100;
    cudaStream_t streams[4];
    for (int i = 0; i < 4; i++)
        cudaStreamCreate(&streams[i]);
    TIME("pageable", trip(pageable, d, 1, streams, 1));
    TIME("pinned", trip(pinned, d, 1, streams, 1));
    TIME("pinned-32-parts", trip(pinned, d, 32, streams, 1));
    TIME("pinned-4-streams", trip(pinned, d, 4, streams, 4));
    return finish();
}
