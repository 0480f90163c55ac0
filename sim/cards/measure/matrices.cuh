// The tensor cores, and cuBLAS's products. An interval is one scheduler's cycles for 2,048
// products.
#pragma once

#include "arithmetic.cuh"

#include <dlfcn.h>

// Two of m16n8k8, which every card with tensor cores has, or else one of m16n8k16.
static __device__ void add_product(float4 &v, unsigned x) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4},"
                 "{%4,%4}, {%0,%1,%2,%3};"
                 : "+f"(v.x), "+f"(v.y), "+f"(v.z), "+f"(v.w)
                 : "r"(x));
#else
    for (int half = 0; half < 2; half++)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4},"
                     "{%4}, {%0,%1,%2,%3};"
                     : "+f"(v.x), "+f"(v.y), "+f"(v.z), "+f"(v.w)
                     : "r"(x));
#endif
}

enum { PRODUCTS_PER_STEP = 32 };

template <int CHAINS> __global__ void __launch_bounds__(256, 4) products(int steps, unsigned x) {
    float4 v[CHAINS];
    for (int c = 0; c < CHAINS; c++)
        v[c] = make_float4(c, threadIdx.x, 0, 0);
#pragma unroll 1
    for (int i = 0; i < steps; i++)
#pragma unroll
        for (int k = 0; k < PRODUCTS_PER_STEP; k++)
            add_product(v[k % CHAINS], x);
    for (int c = 0; c < CHAINS; c++)
        keep(v[c].x + v[c].y + v[c].z + v[c].w);
}

// The library is loaded here, so that this program builds without it. Its types are numbers.
static void measure_library(void *zeros) {
    enum { SIDE = 4096, FLOATS = 0, DOUBLES = 1, HALVES = 2, IN_FLOATS = 68, IN_DOUBLES = 70 };
    static void *library = dlopen("libcublas.so", RTLD_NOW), *handle;
    if (!library)
        return remark("There is no libcublas.so. Copy the blas_ lines from another card.");
    auto create = (int (*)(void **))dlsym(library, "cublasCreate_v2");
    auto gemm =
        (int (*)(void *, int, int, int, int, int, const void *, void *, int, int, void *, int, int,
                 const void *, void *, int, int, int, int))dlsym(library, "cublasGemmEx");
    if (!handle)
        create(&handle);
    auto ns = [&](int side, int type, int sums) {
        const double one_double = 1, zero = 0;
        const float one_float = 1;
        return ns_per_step(4, [&](int n) {
            while (n--)
                gemm(handle, 0, 0, side, side, side,
                     type == DOUBLES ? (void *)&one_double : (void *)&one_float, zeros, type, side,
                     zeros, type, side, &zero, (double *)zeros + SIDE * SIDE, type, side, sums, -1);
        });
    };
    double to_interval =
        cycles_per_ns * gpu.multiProcessorCount * SCHEDULERS * 2048 / SIDE / SIDE / SIDE;
    put("blas_half_interval", to_interval * ns(SIDE, HALVES, IN_FLOATS));
    put("blas_float_interval", to_interval * ns(SIDE, FLOATS, IN_FLOATS));
    put("blas_double_interval", to_interval * ns(SIDE, DOUBLES, IN_DOUBLES));
    put("blas_ns", ns(16, FLOATS, IN_FLOATS));
}

static void measure_matrices(void *zeros) {
    remark("Cycles for 2,048 products of halves in mma.sync, and of each type in cuBLAS.");
    put("matrix_latency",
        cycles_per_step(200, [](int n) { products<1><<<1, 32>>>(n, 0); }) / PRODUCTS_PER_STEP);
    double cycles = cycles_per_step(
        200, [](int n) { products<4><<<4 * gpu.multiProcessorCount, 256>>>(n, 0); });
    put("matrix_interval", cycles * SCHEDULERS / (32 * PRODUCTS_PER_STEP));
    measure_library(zeros);
}
