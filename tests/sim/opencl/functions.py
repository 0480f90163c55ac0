"""Prints, as JSON, what each built-in function gives on the first OpenCL platform."""

import json

import numpy as np
import pyopencl as cl

UNARY = """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc
exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi
sqrt tan tanh tanpi tgamma trunc degrees radians sign ilogb isnan isinf isfinite isnormal signbit
length normalize convert_int_rte convert_int_rtp convert_int_rtn convert_uchar_sat"""
BINARY = """atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr
remainder step dot distance isless isunordered"""
QUICK = "cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan"
REAL = [f"{name}(x)" for name in UNARY.split()] + [f"{name}(x, y)" for name in BINARY.split()]
REAL += ["fma(x, y, x)", "mad(x, y, x)", "mix(x, y, (T)0.25f)", "clamp(x, (T)0, (T)1)"]
REAL += ["smoothstep((T)0, (T)2, x)", "ldexp(x, 3)", "pown(x, 3)", "rootn(x, 3)", "fract(x, &t)"]
REAL += ["modf(x, &t)", "sincos(x, &t) + t", "frexp(x, &n) + n", "remquo(x, y, &n)"]
REAL += ["cross((T4)(x, y, 1, 0), (T4)(y, 2, x, 0)).z", "fma((T4)x, (T4)y, (T4)1).w"]
SINGLE = [f"{way}_{name}(x)" for way in ("native", "half") for name in QUICK.split()]
SINGLE += [f"{way}_{name}(x, y)" for way in ("native", "half") for name in ("divide", "powr")]
SINGLE += ["fast_length((T4)x)", "fast_normalize((T4)x).y", "native_exp((T4)x).z"]
SINGLE += ["(vstore_half(x, 0, (half *)&n), vload_half(0, (half *)&n))"]
PAIRS = "abs_diff add_sat sub_sat hadd rhadd max min mul_hi rotate"
WHOLE = [f"{name}(x, y)" for name in PAIRS.split()] + ["abs(x)", "clz(x)", "popcount(x)"]
WHOLE += ["mad_hi(x, y, x)", "mad_sat(x, y, x)", "bitselect(x, y, (T)85)", "select(x, y, x)"]
WHOLE += ["shuffle((T4)(x, y, 1, 2), abs((T4)(y & 3))).x", "convert_char_sat(x)", "x / (y | 1)"]
CALLS = {"float": REAL + SINGLE, "double": REAL}
CALLS |= dict.fromkeys(["char", "ushort", "uint", "long"], WHOLE)
CALLS["int"] = [*WHOLE, "mul24(x >> 16, y >> 16)", "upsample((short)x, (ushort)y)", "any((T4)x)"]
COUNT = 32

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)
results = {}
for kind, calls in CALLS.items():
    is_real = kind in ("float", "double")
    values = random.uniform(0.1, 3, 2 * COUNT) if is_real else random.integers(0, 2**63, 2 * COUNT)
    name = "double" if is_real else "long"
    lines = [f"out[{at} * {COUNT} + i] = {call};" for at, call in enumerate(calls)]
    source = f"""typedef {kind} T; typedef {kind}4 T4;
        __kernel void all_of(__global {name} *out, __global {name} *in) {{
            int i = get_global_id(0), n = 0;
            T x = in[i], y = in[{COUNT} + i], t = 0;
            {" ".join(lines)} }}"""
    out = np.empty((len(calls), COUNT), values.dtype)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) for a in (out, values)]
    cl.Program(context, source).build().all_of(queue, (COUNT,), None, *buffers)
    cl.enqueue_copy(queue, out, buffers[0])
    results |= {f"{kind} {call}": row.tolist() for call, row in zip(calls, out, strict=True)}
print(json.dumps(results))
