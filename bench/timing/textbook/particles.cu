// Moving particles by their velocities, in several layouts.
#include "timing.h"

template <int spare> struct Particle { float at[3], speed[3], other[spare]; };
template <int spare> __global__ void structs(Particle<spare> *p, float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < 3; k++)
        p[i].at[k] += p[i].speed[k] * dt;
}
template <typename T> __global__ void arrays(T *at, const T *speed, int n, T dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < 3; k++)
        at[k * n + i] += speed[k * n + i] * dt;
}
__global__ void vectors(float4 *at, const float4 *speed, float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 p = at[i], v = speed[i];
    at[i] = make_float4(p.x + v.x * dt, p.y + v.y * dt, p.z + v.z * dt, p.w);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 22;
    float *p = floats(16 * n);
    double *d = filled<double>(6 * n, [](unsigned i) { return i % 100 * 0.01; });
    TIME("structs-of-28-bytes", structs<<<n / 256, 256>>>((Particle<1> *)p, 0.01f));
    TIME("structs-of-64-bytes", structs<<<n / 256, 256>>>((Particle<10> *)p, 0.01f));
    TIME("arrays", arrays<<<n / 256, 256>>>(p, p + 3 * n, n, 0.01f));
    TIME("arrays-of-doubles", arrays<<<n / 256, 256>>>(d, d + 3 * n, n, 0.01));
    TIME("float4", vectors<<<n / 256, 256>>>((float4 *)p, (float4 *)p + n, 0.01f));
    return finish();
}
