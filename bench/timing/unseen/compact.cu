// Keeping the values that are below a limit.
#include "timing.h"

__global__ void one_counter(float *out, int *count, const float *in, float limit) {
    float v = in[blockIdx.x * blockDim.x + threadIdx.x];
    if (v < limit)
        out[atomicAdd(count, 1)] = v;
}
__global__ void block_counter(float *out, int *count, const float *in, float limit) {
    __shared__ int kept, base;
    if (threadIdx.x == 0)
        kept = 0;
    __syncthreads();
    float v = in[blockIdx.x * blockDim.x + threadIdx.x];
    int place = v < limit ? atomicAdd(&kept, 1) : 0;
    __syncthreads();
    if (threadIdx.x == 0)
        base = atomicAdd(count, kept);
    __syncthreads();
    if (v < limit)
        out[base + place] = v;
}
__global__ void segments(float *out, int *counts, const float *in, float limit) {
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, kept = 0;
    for (int j = lane; j < 1024; j += 32) {
        float v = in[warp * 1024 + j];
        unsigned votes = __ballot_sync(~0u, v < limit);
        if (v < limit)
            out[warp * 1024 + kept + __popc(votes & ((1u << lane) - 1))] = v;
        kept += __popc(votes);
    }
    if (lane == 0)
        counts[warp] = kept;
}
__global__ void clear(int *count) {
    *count = 0;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 23;
    float *in = floats(n), *out = floats(n);
    int *count = filled<int>(n / 1024, mix);
    TIME("one-counter-half", clear<<<1, 1>>>(count);
         one_counter<<<n / 256, 256>>>(out, count, in, 0.5f));
    TIME("one-counter-few", clear<<<1, 1>>>(count);
         one_counter<<<n / 256, 256>>>(out, count, in, 0.005f));
    TIME("block-counter", clear<<<1, 1>>>(count);
         block_counter<<<n / 512, 512>>>(out, count, in, 0.5f));
    TIME("ballots-in-segments", segments<<<n / 1024 / 8, 256>>>(out, count, in, 0.5f));
    return finish();
}
