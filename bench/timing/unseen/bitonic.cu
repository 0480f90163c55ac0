// A bitonic sort whose steps always store.
#include "timing.h"

const int n = 1 << 18;

__device__ void order(float *v, int i, int j, bool up) {
    float low = fminf(v[i], v[j]), high = fmaxf(v[i], v[j]);
    v[i] = up ? low : high, v[j] = up ? high : low;
}
__global__ void by_values(float *v, int j, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if ((i ^ j) > i)
        order(v, i, i ^ j, !(i & k));
}
__global__ void by_pairs(float *v, int j, int k) {
    int t = blockIdx.x * blockDim.x + threadIdx.x, i = 2 * t - (t & (j - 1));
    order(v, i, i + j, !(i & k));
}
__global__ void in_shared(float *v, int from, int to) {
    extern __shared__ float s[];
    int t = threadIdx.x, half = blockDim.x, first = blockIdx.x * 2 * half;
    s[t] = v[first + t], s[t + half] = v[first + t + half];
    for (int k = from; k <= to; k *= 2)
        for (int j = min(k / 2, half); j > 0; j /= 2) {
            __syncthreads();
            int i = 2 * t - (t & (j - 1));
            order(s, i, i + j, !((first + i) & k));
        }
    __syncthreads();
    v[first + t] = s[t], v[first + t + half] = s[t + half];
}
static void plain(float *v, bool pairs) {
    for (int k = 2; k <= n; k *= 2)
        for (int j = k / 2; j > 0; j /= 2)
            if (pairs)
                by_pairs<<<n / 512, 256>>>(v, j, k);
            else
                by_values<<<n / 256, 256>>>(v, j, k);
}
static void tiled(float *v, int tile) {
    in_shared<<<n / tile, tile / 2, tile * sizeof(float)>>>(v, 2, tile);
    for (int k = 2 * tile; k <= n; k *= 2) {
        for (int j = k / 2; j >= tile; j /= 2)
            by_pairs<<<n / 512, 256>>>(v, j, k);
        in_shared<<<n / tile, tile / 2, tile * sizeof(float)>>>(v, k, k);
    }
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *v = floats(n);
    TIME("a-thread-a-value", plain(v, false));
    TIME("a-thread-a-pair", plain(v, true));
    TIME("tiles-of-256", tiled(v, 256));
    TIME("tiles-of-2048", tiled(v, 2048));
    return finish();
}
