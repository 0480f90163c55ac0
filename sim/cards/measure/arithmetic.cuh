// A multiprocessor's units. A latency is measured with one chain in one warp, and an interval with
// four chains in every warp that fits.
#pragma once

#include "tools.cuh"

enum { SCHEDULERS = 4 };

template <int CHAINS, typename Op> __global__ void chains(int steps, typename Op::Type other) {
    typename Op::Type v[CHAINS], sum = 0;
    for (int c = 0; c < CHAINS; c++)
        v[c] = (typename Op::Type)(threadIdx.x + c + 2);
#pragma unroll 1
    for (int i = 0; i < steps; i++)
#pragma unroll
        for (int k = 0; k < Op::unrolled; k++)
            for (int c = 0; c < CHAINS; c++)
                v[c] = Op::apply(v[c], other);
    for (int c = 0; c < CHAINS; c++)
        sum += v[c];
    keep(sum);
}

#define OPERATION(name, T, count, ...)                                                             \
    struct name {                                                                                  \
        typedef T Type;                                                                            \
        enum { unrolled = count };                                                                 \
        static __device__ T apply(T v, T other) {                                                  \
            __VA_ARGS__;                                                                           \
            return v;                                                                              \
        }                                                                                          \
    }
OPERATION(Fp32, float, 128, v = fmaf(v, 0.5f, other));
OPERATION(Fp64, double, 128, v = fma(v, 0.5, other));
OPERATION(Integer, unsigned, 128, v = __funnelshift_l(v, other, v));
OPERATION(Multiply, unsigned, 128, v = v * v + other);
OPERATION(WideMultiply, unsigned long long, 64,
          v = (unsigned long long)(unsigned)v * (unsigned)(v >> 32));
OPERATION(Crossing, unsigned, 64, v = __funnelshift_l(v * v + other, other, 7));
OPERATION(Special, float, 64, asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(v)));
OPERATION(Convert, float, 64, v = __int_as_float(__float2int_rz(v)));
OPERATION(Shuffle, int, 64, v = __shfl_xor_sync(~0u, v, other));
OPERATION(Vote, int, 64, v = __ballot_sync(~0u, v > other));
OPERATION(Barrier, int, 64, __syncthreads());
OPERATION(FloatDivide, float, 8, v = other / v);
OPERATION(FloatRoot, float, 8, v = sqrtf(v));
OPERATION(DoubleDivide, double, 8, v = other / v);
OPERATION(DoubleRoot, double, 8, v = sqrt(v));
OPERATION(IntDivide, int, 8, v = (other << 20) / v);
OPERATION(IntDivideBySame, int, 8, v = v / other);
OPERATION(LongDivide, long long, 8, v = (other << 60) / v);

template <typename Op> static double latency_of(int threads = 32) {
    return cycles_per_step(200, [&](int n) { chains<1, Op><<<1, threads>>>(n, 3); }) / Op::unrolled;
}

// Cycles for one warp's instruction, of one scheduler's time.
template <typename Op> static double interval_of(void) {
    double cycles = cycles_per_step(20, [](int n) { chains<4, Op><<<full_grid(), 256>>>(n, 3); });
    return cycles * SCHEDULERS / (4 * Op::unrolled * warps_per_multiprocessor());
}

template <int BODY> __global__ void loop(int steps) {
    unsigned v = threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < steps; i++)
        for (int k = 0; k < BODY; k++)
            v = v * v + 1;
    keep(v);
}

static void measure_arithmetic(void) {
    remark("Cycles: until an instruction's result can be used, and until its unit takes the next.");
    double plain = put("plain_latency", latency_of<Fp32>());
    put("crossing_latency", latency_of<Crossing>() / 2 - plain); // more, from one unit to another
    put("wide_multiply_latency", latency_of<WideMultiply>());
    put("fp32_interval", interval_of<Fp32>());
    put("integer_interval", interval_of<Integer>());
    put("multiply_interval", interval_of<Multiply>());
    put("wide_multiply_interval", interval_of<WideMultiply>());
    put("fp64_latency", latency_of<Fp64>());
    double fp64 = put("fp64_interval", interval_of<Fp64>());
    put("special_latency", latency_of<Special>());
    put("special_interval", interval_of<Special>());
    put("convert_latency", latency_of<Convert>());
    put("convert_interval", interval_of<Convert>());
    put("vote_latency", latency_of<Vote>());
    put("shuffle_latency", latency_of<Shuffle>());
    put("shuffle_interval", interval_of<Shuffle>() / SCHEDULERS);
    double two_warps = latency_of<Barrier>(64),
           per_warp = (latency_of<Barrier>(1024) - two_warps) / 30;
    put("barrier_latency", two_warps - 2 * per_warp);
    put("barrier_interval", per_warp);
    // A long body hides the counting, and a short one waits for it and for its comparison.
    double branch = cycles_per_step(20000, [](int n) { loop<16><<<1, 32>>>(n); }) - 15 * plain;
    put("branch_latency", branch);
    put("compare_latency",
        cycles_per_step(20000, [](int n) { loop<1><<<1, 32>>>(n); }) - branch - plain);

    remark("What the assembler expands: the latency, and the length in instructions of its unit.");
    put("float_divide_latency", latency_of<FloatDivide>());
    put("float_divide_length", interval_of<FloatDivide>());
    put("float_root_latency", latency_of<FloatRoot>());
    put("float_root_length", interval_of<FloatRoot>());
    put("double_divide_latency", latency_of<DoubleDivide>());
    put("double_divide_length", interval_of<DoubleDivide>() / fp64);
    put("double_root_latency", latency_of<DoubleRoot>());
    put("double_root_length", interval_of<DoubleRoot>() / fp64);
    put("int_divide_latency", latency_of<IntDivide>());
    put("int_divide_length", interval_of<IntDivide>());
    put("same_divide_latency", latency_of<IntDivideBySame>());
    put("same_divide_length", interval_of<IntDivideBySame>());
    put("long_divide_latency", latency_of<LongDivide>());
    put("long_divide_length", interval_of<LongDivide>());
}
