// Black-Scholes prices of call options.
#include "timing.h"

template <typename T> __device__ T normal(T d) {
    T k = 1 / (1 + T(0.2316419) * fabs(d));
    T p = k * (T(0.3193815) +
               k * (T(-0.3565638) + k * (T(1.781478) + k * (T(-1.821256) + k * T(1.330274)))));
    T c = T(0.3989423) * exp(-d * d / 2) * p;
    return d > 0 ? 1 - c : c;
}
template <typename T> __global__ void exact(float *out, const float *in, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        T s = 10 + 20 * in[i], x = 10 + 20 * in[n + i], t = 1 + in[2 * n + i];
        T w = T(0.3) * sqrt(t), d = (log(s / x) + T(0.065) * t) / w;
        out[i] = s * normal(d) - x * exp(T(-0.02) * t) * normal(d - w);
    }
}
__device__ float logistic(float d) {
    return __fdividef(1, 1 + __expf(-1.702f * d));
}
__global__ void rough(float *out, const float *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float s = 10 + 20 * in[i], x = 10 + 20 * in[n + i], t = 1 + in[2 * n + i];
    float r = rsqrtf(t), d = (__logf(__fdividef(s, x)) + 0.065f * t) * r * 3.333f;
    out[i] = s * logistic(d) - x * __expf(-0.02f * t) * logistic(d - 0.3f * t * r);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int n = 1 << 22;
    float *in = floats(3 * n), *out = floats(n);
    TIME("double", exact<double><<<n / 256, 256>>>(out, in, n));
    TIME("float", exact<float><<<n / 256, 256>>>(out, in, n));
    TIME("float-64-blocks", exact<float><<<64, 128>>>(out, in, n));
    TIME("intrinsics", rough<<<n / 256, 256>>>(out, in, n));
    return finish();
}
