"""A program that applies each form of PTX arithmetic to awkward and random values.

It prints a hash for each form. `python ptx_forms.py > forms.cu` writes it.
"""

import struct
from itertools import product

INTEGERS = ["u16", "s16", "u32", "s32", "u64", "s64"]
ROUNDINGS = ["rn", "rz", "rm", "rp"]
ORDERED = ["eq", "ne", "lt", "le", "gt", "ge"]
UNORDERED = ["equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"]


def plain(name, kind, count):
    return (f"{name}.{kind}", kind, [kind] * count)


def integer_forms():
    for kind in INTEGERS:
        for name in ["add", "sub", "mul.lo", "mul.hi", "min", "max"]:
            yield plain(name, kind, 2)
        for name in ["div", "rem"]:
            yield (f"{name}.{kind}", kind, [kind, "nonzero" + kind[1:]])
        for name in ["mad.lo", "mad.hi", "sad"]:
            yield plain(name, kind, 3)
        yield (f"shr.{kind}", kind, [kind, "small"])
        if kind[0] == "s":
            yield from (plain(name, kind, 1) for name in ["abs", "neg"])
        if kind[1:] != "64":
            wide = kind[0] + str(2 * int(kind[1:]))
            yield (f"mul.wide.{kind}", wide, [kind, kind])
            yield (f"mad.wide.{kind}", wide, [kind, kind, wide])
    for kind, half in product(["u32", "s32"], ["lo", "hi"]):
        yield plain(f"mul24.{half}", kind, 2)
        yield plain(f"mad24.{half}", kind, 3)
    for a, b in product(["u32", "s32"], repeat=2):
        yield from ((f"{n}.{a}.{b}", "u32", ["u32"] * 3) for n in ["dp4a", "dp2a.lo", "dp2a.hi"])
    yield from (plain(name, "s32", 2) for name in ["add.sat", "sub.sat", "min.relu"])
    yield plain("mad.hi.sat", "s32", 3)
    for kind, name in product(["u32", "s32", "u64"], ["add", "sub"]):
        yield (f"{name}.cc.{kind} %0, %1, %2; {name}c.{kind} %0, %0, %3", kind, [kind] * 3)
    for kind, (first, then) in product(["u32", "u64"], [("add", "sub"), ("sub", "add")]):
        yield (f"{first}.cc.{kind} %0, %1, %2; {then}c.{kind} %0, %0, %3", kind, [kind] * 3)
    for kind in ["u32", "u64"]:
        text = f"mad.lo.cc.{kind} %0, %1, %2, %3; madc.hi.{kind} %0, %1, %2, %0"
        yield (text, kind, [kind] * 3)


def bit_forms():
    for kind in ["b16", "b32", "b64"]:
        yield from (plain(name, kind, 2) for name in ["and", "or", "xor"])
        yield from (plain(name, kind, 1) for name in ["not", "cnot"])
        yield (f"shl.{kind}", kind, [kind, "small"])
    for kind in ["b32", "b64"]:
        yield from ((f"{name}.{kind}", "u32", [kind]) for name in ["popc", "clz"])
        yield plain("brev", kind, 1)
        yield (f"bfi.{kind}", kind, [kind, kind, "small", "small"])
    for kind in INTEGERS[2:]:
        yield from ((f"{name}.{kind}", "u32", [kind]) for name in ["bfind", "bfind.shiftamt"])
        yield (f"bfe.{kind}", kind, [kind, "small", "small"])
    for mode in ["clamp", "wrap"]:
        yield from ((f"shf.{side}.{mode}.b32", "u32", ["u32", "u32", "small"]) for side in "lr")
        yield (f"bmsk.{mode}.b32", "u32", ["small", "small"])
        yield from ((f"szext.{mode}.{kind}", kind, [kind, "small"]) for kind in ["u32", "s32"])
    for mode in ["", ".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16"]:
        yield (f"prmt.b32{mode}", "u32", ["u32"] * 3)
    for table in [0x80, 0x96, 0xE8, 0x1B]:
        yield (f"lop3.b32 %0, %1, %2, %3, {table}", "u32", ["u32"] * 3)
    yield ("mov.b64 %0, {%1, %2}", "u64", ["u32"] * 2)
    yield ("mov.b64 %0, {%1, %2, %3, %4}", "u64", ["u16"] * 4)
    yield ("mov.b32 {_, %0}, %1", "u16", ["u32"])
    yield from ((f"slct.u32.{kind}", "u32", ["u32", "u32", kind]) for kind in ["s32", "f32"])


def real_forms():
    for rounding, (extra, kind) in product(ROUNDINGS, [("", "f32"), (".ftz", "f32"), ("", "f64")]):
        yield from (plain(f"{n}.{rounding}{extra}", kind, 2) for n in ["add", "sub", "mul", "div"])
        yield from (plain(f"{n}.{rounding}{extra}", kind, 1) for n in ["rcp", "sqrt"])
        yield plain(f"fma.{rounding}{extra}", kind, 3)
    for kind in ["f32", "f64", "f16", "f16x2", "bf16", "bf16x2"]:
        yield from (plain(name, kind, 1) for name in ["abs", "neg"])
        yield from (plain(name, kind, 2) for name in ["min", "max"])
    for kind in ["f16", "f16x2", "bf16", "bf16x2"]:
        yield from (plain(f"{name}.rn", kind, 2) for name in ["add", "sub", "mul"])
        yield from (plain(name, kind, 3) for name in ["fma.rn", "fma.rn.relu"])
    for kind in ["f32", "f16"]:
        yield from (plain(n, kind, 2) for n in ["add.rn.sat", "min.NaN", "max.ftz", "mul.rn.ftz"])
    for kind in ["f32", "f64"]:
        yield (f"copysign.{kind}", kind, ["number" + kind[1:], kind])
        for test in ["finite", "infinite", "number", "notanumber", "normal", "subnormal"]:
            yield (f"testp.{test}.{kind} p, %1; selp.u32 %0, 1, 0, p", "u32", [kind])


def conversion_forms():
    integers = ["u8", "s8", *INTEGERS]
    for to, source in product(integers, repeat=2):
        yield (f"cvt.{to}.{source}", to, [source])
        bits, source_bits = int(to[1:]), int(source[1:])
        holds_all = bits >= source_bits if to[0] == source[0] else bits > source_bits
        if not holds_all or (to[0], source[0]) == ("u", "s"):
            yield (f"cvt.sat.{to}.{source}", to, [source])
    for real, rounding in product(["f16", "f32", "f64"], ROUNDINGS):
        for whole in INTEGERS:
            yield (f"cvt.{rounding}.{real}.{whole}", real, [whole])
            yield (f"cvt.{rounding}i.{whole}.{real}", whole, [real])
        yield (f"cvt.{rounding}i.{real}.{real}", real, [real])
    for narrow, wide in [("f16", "f32"), ("f16", "f64"), ("f32", "f64"), ("bf16", "f32")]:
        yield (f"cvt.{wide}.{narrow}", wide, [narrow])
        yield from ((f"cvt.{r}.{narrow}.{wide}", narrow, [wide]) for r in ROUNDINGS)
    yield from ((f"cvt.rn.{kind}.f32", kind, ["f32", "f32"]) for kind in ["f16x2", "bf16x2"])
    yield from ((f"cvt.{how}.f32.f32", "f32", ["f32"]) for how in ["sat", "ftz", "rpi.ftz"])
    yield from ((f"cvt.rzi.{to}.f32", to, ["f32"]) for to in ["u8", "s8"])


def comparison_forms():
    for kind in [*INTEGERS, "f16", "f32", "f64"]:
        more = {"f": UNORDERED, "u": ["lo", "ls", "hi", "hs"], "s": []}[kind[0]]
        for test in ORDERED + more:
            yield (f"setp.{test}.{kind} p, %1, %2; selp.u32 %0, 1, 0, p", "u32", [kind, kind])
    for join in ["and", "or", "xor"]:
        text = f"setp.lt.s32 p, %3, 0; setp.le.{join}.f32 p|q, %1, %2, !p; selp.u32 %0, 1, 0, q"
        yield (text, "u32", ["f32", "f32", "s32"])
    yield from ((f"set.lt.{to}.f32", to, ["f32", "f32"]) for to in ["u32", "f32"])
    yield from ((f"set.ge.{to}.f16x2", to, ["f16x2", "f16x2"]) for to in ["u32", "f16x2"])


def warp_forms():
    for mode, limit in product(["up", "down", "bfly", "idx"], ["0", "31", "0x101f", "0x1800"]):
        text = f"shfl.sync.{mode}.b32 %0|p, %1, %2, {limit}, -1; @!p not.b32 %0, %0"
        yield (text, "u32", ["u32", "lane"])
    for name in ["add.u32", "min.s32", "max.u32", "and.b32", "or.b32", "xor.b32"]:
        yield (f"redux.sync.{name} %0, %1, -1", "u32", ["u32"])
    yield ("match.any.sync.b32 %0, %1, -1", "u32", ["small"])
    yield ("fns.b32 %0, %1, %2, 3", "u32", ["u32", "lane"])
    yield ("fns.b32 %0, %1, %2, -2", "u32", ["u32", "lane"])


def narrow_real_forms():
    for whole, rounding in product(INTEGERS, ROUNDINGS):
        yield (f"cvt.{rounding}.bf16.{whole}", "bf16", [whole])
        yield (f"cvt.{rounding}i.{whole}.bf16", whole, ["bf16"])
    yield from ((f"cvt.{r}i.bf16.bf16", "bf16", ["bf16"]) for r in ROUNDINGS)
    for to, source in ("bf16", "f64"), ("bf16", "f16"), ("f16", "bf16"):
        yield (f"cvt.rn.{to}.{source}", to, [source])
    yield ("cvt.f64.bf16", "f64", ["bf16"])
    for test in ORDERED + UNORDERED:
        yield (f"setp.{test}.bf16 p, %1, %2; selp.u32 %0, 1, 0, p", "u32", ["bf16", "bf16"])
    yield from ((f"set.ge.{to}.bf16x2", to, ["bf16x2", "bf16x2"]) for to in ["u32", "bf16x2"])
    yield from (plain(name, "bf16", 2) for name in ["min.NaN", "max.NaN"])
    yield from ((f"cvt.{r}.tf32.f32", "f32", ["number32"]) for r in ["rna", "rn", "rz"])
    yield ("elect.sync %0|p, -1; @p add.u32 %0, %0, %1", "u32", ["u32"])


def all_forms():
    families = integer_forms, bit_forms, real_forms, conversion_forms, comparison_forms, warp_forms
    families += (narrow_real_forms,)
    return list({form[0]: form for family in families for form in family()}.values())


def width(kind):
    if kind in ("small", "lane") or kind.endswith("x2"):
        return 32
    return max(16, int("".join(c for c in kind if c.isdigit())))


def pools():
    """32 awkward values of each family, as bits."""
    reals = [0, 1, 0.5, 1.5, 2.5, 3, 0.1, 255.5, 32767.5, 65504, 1e-5, 6e-8, float("inf")]
    table = {}
    for name, code, bits, more in [
        ("f16", "e", 16, [1, 0x3FF, 0x7E01]),
        ("f32", "f", 32, [1, 0x4F000000, 0x7FC00001]),
        ("f64", "d", 64, [1, 0x43E0000000000000, 0x7FF8000000000001]),
    ]:
        values = [int.from_bytes(struct.pack(f"<{code}", x), "little") for x in reals] + more
        table[name] = values + [v | 1 << bits - 1 for v in values]
    table["bf16"] = [v >> 16 | v & 1 for v in table["f32"]]
    for bits in (16, 32, 64):
        top = 1 << bits - 1
        values = [0, 1, 2, 3, 7, 31, 32, 127, 128, 255, 256, top - 1, top, top // 3, top >> 8, 2049]
        table[f"i{bits}"] = values + [~v % (2 * top) for v in values]
    return table


def argument(kind, position):
    bits = width(kind)
    if kind in ("small", "lane"):
        return f"(u32)(mix({position}) % {70 if kind == 'small' else 32})"
    if kind.endswith("x2"):
        half = kind[:-2]
        return f"(u32)(pick({half}, {position}) << 16 | (u16)pick({half}, {position + 1}))"
    if kind.startswith("number"):
        return f"(u{bits})(pick(f{bits}, {position}) & ~(1ull << {bits - 2}))"
    value = f"(u{bits})pick({kind if 'f' in kind else f'i{bits}'}, {position})"
    return f"nonzero({value})" if kind.startswith("nonzero") else value


def kernel(index, form):
    text, result, kinds = form
    if "%" not in text:
        text += " " + ", ".join(f"%{i}" for i in range(len(kinds) + 1))
    letters = {16: "h", 32: "r", 64: "l"}
    inputs = ", ".join(f'"{letters[width(k)]}"({argument(k, i)})' for i, k in enumerate(kinds))
    infinity = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F800000, "f64": 0x7FF << 52}.get(result)
    value = f"settle(r, {infinity}ull)" if infinity else "(unsigned char)r"
    if not infinity and result not in ("u8", "s8"):
        value = "r"
    return f"""__global__ void form{index}(u64 *out) {{
    u{width(result)} r;
    asm volatile("{{ .reg .pred p, q; {text}; }}" : "={letters[width(result)]}"(r) : {inputs});
    out[me()] = {value};
}}
"""


PRELUDE = """#include <cstdio>
typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
__device__ u32 me() { return blockIdx.x * 1024 + threadIdx.x; }
__device__ __noinline__ u64 mix(u32 position) {
    u64 x = (me() * 5 + position + 1) * 0x9e3779b97f4a7c15ull;
    x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9ull;
    return x ^ x >> 29;
}
// Block 0 has every pair of awkward values, block 1 mixes them with random bits, block 2 is random.
__device__ __noinline__ u64 pick(const u64 *pool, u32 position) {
    if (blockIdx.x == 0 && position < 2) return pool[threadIdx.x >> 5 * position & 31];
    return blockIdx.x < 2 && (!blockIdx.x || mix(position) >> 63) ? pool[mix(position) % 32]
                                                                  : mix(position);
}
template <class T> __device__ T nonzero(T x) { return x ? x : 5; }
template <class T> __device__ u64 settle(T x, u64 infinity) {
    return (T)(x << 1) >> 1 > infinity ? ~0ull : x;
}
"""

MAIN = """int main(int argc, char **argv) {
    static u64 results[3072], *out;
    FILE *raw = argc > 1 ? fopen(argv[1], "wb") : NULL; // every result, to look into a difference
    cudaMalloc(&out, sizeof results);
    for (auto form : forms) {
        form.kernel<<<3, 1024>>>(out);
        if (cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost)) return 1;
        u64 hash = 0;
        for (u64 r : results) hash = (hash ^ hash >> 32 ^ r) * 0x9e3779b97f4a7c15ull + 1;
        printf("%016llx %s\\n", hash, form.name);
        if (raw) fwrite(results, sizeof results, 1, raw);
    }
    return cudaFree(out);
}
"""


def program():
    forms = all_forms()
    tables = [
        f"__device__ u64 {name}[] = {{{', '.join(f'{v}ull' for v in values)}}};\n"
        for name, values in pools().items()
    ]
    kernels = [kernel(i, form) for i, form in enumerate(forms)]
    rows = ",\n".join(f'{{form{i}, "{form[0]}"}}' for i, form in enumerate(forms))
    listing = f"struct {{ void (*kernel)(u64 *); const char *name; }} forms[] = {{\n{rows}}};\n"
    return "".join([PRELUDE, *tables, *kernels, listing, MAIN])


if __name__ == "__main__":
    print(program())
