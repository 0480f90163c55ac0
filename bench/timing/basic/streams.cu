// Copies, launches and overlap. These times also depend on the host and its bus.
#include "timing.h"

__global__ void nothing(void) {}
__global__ void spin(float *values, int steps) {
    float v = values[blockIdx.x * blockDim.x + threadIdx.x];
    for (int i = 0; i < steps; i++)
        v = v * 0.999f + 0.5f;
    values[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const size_t bytes = 64 << 20, part = bytes / 8;
    char *a = (char *)floats(bytes / 4), *b = (char *)floats(bytes / 4), *pinned;
    cudaMallocHost(&pinned, bytes);
    cudaMemcpy(pinned, a, bytes, cudaMemcpyDeviceToHost);
    cudaStream_t s[8];
    for (int i = 0; i < 8; i++)
        cudaStreamCreate(&s[i]);
    TIME("in-1-MiB", cudaMemcpyAsync(a, pinned, 1 << 20, cudaMemcpyHostToDevice));
    TIME("in-64-MiB", cudaMemcpyAsync(a, pinned, bytes, cudaMemcpyHostToDevice));
    TIME("out-64-MiB", cudaMemcpyAsync(pinned, a, bytes, cudaMemcpyDeviceToHost));
    TIME("on-the-device", cudaMemcpyAsync(b, a, bytes, cudaMemcpyDeviceToDevice));
    TIME("500-launches", for (int i = 0; i < 500; i++) nothing<<<1, 32>>>());
    for (int streams = 1; streams <= 8; streams *= 8) {
        TIME(streams == 1 ? "small-kernels-in-turn" : "small-kernels-at-once",
             for (int i = 0; i < 8; i++)
                 spin<<<4, 32, 0, s[i % streams]>>>((float *)a + 128 * i, 100000));
        TIME(
            streams == 1 ? "in-work-out-in-turn" : "in-work-out-overlapped",
            for (size_t i = 0; i < 8; i++) {
                cudaStream_t stream = s[i % streams];
                cudaMemcpyAsync(a + i * part, pinned + i * part, part, cudaMemcpyHostToDevice,
                                stream);
                spin<<<4, 32, 0, stream>>>((float *)(a + i * part), 80000);
                cudaMemcpyAsync(pinned + i * part, a + i * part, part, cudaMemcpyDeviceToHost,
                                stream);
            });
    }
    return finish();
}
