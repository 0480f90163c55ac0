// Gravitational accelerations of all pairs of bodies.
#include "timing.h"

template <bool fast> __device__ void pull(float4 &a, float4 p, float4 q) {
    float x = q.x - p.x, y = q.y - p.y, z = q.z - p.z, d = x * x + y * y + z * z + 0.01f;
    float s = fast ? q.w * rsqrtf(d * d * d) : q.w / sqrtf(d * d * d);
    a.x += x * s, a.y += y * s, a.z += z * s;
}
template <bool fast> __global__ void direct(float4 *out, const float4 *body, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 p = body[i], a = {};
    for (int j = 0; j < n; j++)
        pull<fast>(a, p, body[j]);
    out[i] = a;
}
__global__ void tiled(float4 *out, const float4 *body, int n) {
    __shared__ float4 s[128];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 p = body[i], a = {};
    for (int first = 0; first < n; first += 128) {
        s[threadIdx.x] = body[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 128; j++)
            pull<true>(a, p, s[j]);
        __syncthreads();
    }
    out[i] = a;
}
__global__ void warp_each(float4 *out, const float4 *body, int n) {
    int i = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float4 p = body[i], a = {};
    for (int j = lane; j < n; j += 32)
        pull<true>(a, p, body[j]);
    for (int d = 16; d > 0; d /= 2) {
        a.x += __shfl_down_sync(~0u, a.x, d);
        a.y += __shfl_down_sync(~0u, a.y, d);
        a.z += __shfl_down_sync(~0u, a.z, d);
    }
    if (lane == 0)
        out[i] = a;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 5120;
    float4 *body = (float4 *)floats(4 * n), *out = (float4 *)floats(4 * n);
    TIME("divide-and-root", direct<false><<<n / 256, 256>>>(out, body, n));
    TIME("rsqrt", direct<true><<<n / 256, 256>>>(out, body, n));
    TIME("rsqrt-blocks-of-1024", direct<true><<<n / 1024, 1024>>>(out, body, n));
    TIME("tiled", tiled<<<n / 128, 128>>>(out, body, n));
    TIME("a-warp-each", warp_each<<<n / 8, 256>>>(out, body, n));
    return finish();
}
