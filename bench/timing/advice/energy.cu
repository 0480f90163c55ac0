// cause: atomics. Every thread adds its particle's energy to one address.
#include "timing.h"

template <bool by_blocks>
__global__ void energy(float *total, const float *mass, const float *speed) {
    __shared__ float s[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    float e = 0.5f * mass[i] * speed[i] * speed[i];
    if (by_blocks) {
        s[t] = e;
        for (int d = 128; d > 0; d /= 2) {
            __syncthreads();
            if (t < d)
                s[t] += s[t + d];
        }
        if (t == 0)
            atomicAdd(total, s[0]);
    } else {
        atomicAdd(total, e);
    }
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 19;
    float *mass = floats(n), *speed = floats(n), *total = floats(1);
    TIME("slow", energy<false><<<n / 256, 256>>>(total, mass, speed));
    TIME("mended", energy<true><<<n / 256, 256>>>(total, mass, speed));
    return finish();
}
