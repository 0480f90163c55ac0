// Drawing eight frames of ripples and bringing them to the host.
#include "timing.h"

const int side = 512, pixels = side * side, frames = 8;

__global__ void draw(float *out, int frame) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = i % side - 256, y = i / side - 256, sum = 0;
    for (int k = 0; k < 4; k++)
        sum += cosf(sqrtf((x - 20 * k) * (x - 20 * k) + y * y + 1) * 0.1f - frame);
    out[i] = sum;
}
static void film(float *host, float *d, cudaStream_t *streams, int count) {
    for (int f = 0; f < frames; f++) {
        cudaStream_t s = streams[f % count];
        draw<<<pixels / 256, 256, 0, s>>>(d + f * pixels, f);
        if (host)
            cudaMemcpyAsync(host + f * pixels, d + f * pixels, pixels * sizeof(float),
                            cudaMemcpyDeviceToHost, s);
    }
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *d = floats(frames * pixels), *pageable = (float *)calloc(frames * pixels, sizeof(float)),
          *pinned;
    cudaMallocHost(&pinned, frames * pixels * sizeof(float));
    cudaStream_t streams[2];
    for (int i = 0; i < 2; i++)
        cudaStreamCreate(&streams[i]);
    TIME("no-copies", film(NULL, d, streams, 1));
    TIME("pageable", film(pageable, d, streams, 1));
    TIME("pinned", film(pinned, d, streams, 1));
    TIME("pinned-2-streams", film(pinned, d, streams, 2));
    return finish();
}
