/* Conversions and comparisons: the instructions that have two types. */
#include "exec/alu.h"

#include <math.h>

static uint64_t largest(enum type type) {
    return low_bits(type_bits(type) - is_signed(type));
}

static uint64_t saturated(uint64_t value, bool negative, enum type to) {
    if (!negative)
        return MIN(value, largest(to));
    return is_signed(to) ? MAX(value, ~largest(to)) : 0;
}

static uint64_t real_to_integer(double value, enum type to, enum type from) {
    if (isnan(value))
        return from == TY_F64 || type_bits(to) == 64 ? UINT64_C(1) << (type_bits(to) - 1) : 0;
    value = nearbyint(value);
    if (value < 0)
        return saturated((uint64_t)(int64_t)MAX(value, -0x1p63), true, to);
    return saturated(value >= 0x1p64 ? UINT64_MAX : (uint64_t)value, false, to);
}

static double integer_to_real(uint64_t bits, enum type to, enum type from) {
    long double exact = is_signed(from) ? (long double)(int64_t)bits : (long double)bits;
    if (to == TY_BF16 && (double)exact != exact) /* so that a second rounding sees no false tie */
        return is_signed(from) ? (double)((int64_t)(bits >> 12 << 12 | 0x800))
                               : (double)(bits >> 12 << 12 | 0x800);
    return to == TY_F32 ? (float)exact : (double)exact;
}

static uint64_t convert(const struct inst *in, uint64_t bits, enum type to) {
    enum type from = in->source_type;
    if (!is_float(from)) {
        bits = extend(bits, from);
        if (is_float(to))
            return real_bits(integer_to_real(bits, to, from), to, in);
        bool negative = is_signed(from) && (int64_t)bits < 0;
        return extend(in->flags & F_SAT ? saturated(bits, negative, to) : bits, to);
    }
    double value = real_of(bits, from, in);
    if (!is_float(to))
        return extend(real_to_integer(value, to, from), to);
    return real_bits(in->flags & F_INTEGRAL ? nearbyint(value) : value, to, in);
}

/* A float with 10 bits of fraction. */
static uint64_t to_tf32(const struct inst *in, uint32_t bits) {
    uint32_t half = in->flags & F_TIES_AWAY ? 0x1000 : 0xfff + (bits >> 13 & 1);
    if (bits << 1 > 0xff000000u)
        return 0x7fffe000;
    if ((in->flags & F_RELU) && bits >> 31)
        return 0;
    return (bits + (in->rounding == ROUND_ZERO ? 0 : half)) & ~0x1fffu;
}

void alu_convert(const struct inst *in, struct lane_values *v) {
    if (in->mode == MODE_TF32) {
        v->dst[0] = to_tf32(in, (uint32_t)v->src[0]);
        return;
    }
    v->dst[0] = convert(in, v->src[0], element_of(in->type));
    if (is_pair(in->type))
        v->dst[0] = v->dst[0] << 16 | convert(in, v->src[1], element_of(in->type));
}

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static unsigned relation(const struct inst *in, uint64_t a, uint64_t b) {
    enum type type = element_of(in->source_type);
    if (is_float(type)) {
        double x = real_of(a, type, in), y = real_of(b, type, in);
        return x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : UNORDERED;
    }
    uint64_t flip = is_signed(type) ? UINT64_C(1) << 63 : 0;
    a = extend(a, type) ^ flip;
    b = extend(b, type) ^ flip;
    return a < b ? LESS : a > b ? GREATER : EQUAL;
}

static bool holds(const struct inst *in, uint64_t a, uint64_t b) {
    static const uint8_t accepted[] = {
        [MODE_EQ] = EQUAL,
        [MODE_NE] = LESS | GREATER,
        [MODE_LT] = LESS,
        [MODE_LE] = LESS | EQUAL,
        [MODE_GT] = GREATER,
        [MODE_GE] = GREATER | EQUAL,
        [MODE_LO] = LESS,
        [MODE_LS] = LESS | EQUAL,
        [MODE_HI] = GREATER,
        [MODE_HS] = GREATER | EQUAL,
        [MODE_EQU] = UNORDERED | EQUAL,
        [MODE_NEU] = UNORDERED | LESS | GREATER,
        [MODE_LTU] = UNORDERED | LESS,
        [MODE_LEU] = UNORDERED | LESS | EQUAL,
        [MODE_GTU] = UNORDERED | GREATER,
        [MODE_GEU] = UNORDERED | GREATER | EQUAL,
        [MODE_NUM] = LESS | EQUAL | GREATER,
        [MODE_NAN] = UNORDERED,
    };
    return accepted[in->mode] & relation(in, a, b);
}

static bool joined(const struct inst *in, bool value, bool other) {
    return in->combiner == BY_AND   ? value && other
           : in->combiner == BY_OR  ? value || other
           : in->combiner == BY_XOR ? value != other
                                    : value;
}

void alu_compare(const struct inst *in, struct lane_values *v) {
    bool pair = is_pair(in->source_type), first = holds(in, v->src[0], v->src[1]);
    bool second = pair ? holds(in, v->src[0] >> 16, v->src[1] >> 16) : !first;
    v->dst[0] = joined(in, first, v->src[2] & 1);
    v->dst[1] = joined(in, second, v->src[2] & 1);
    if (in->op == OP_SET) {
        uint64_t yes =
            is_float(in->type) ? real_bits(1, element_of(in->type), in) : low_bits(pair ? 16 : 32);
        v->dst[0] = v->dst[0] * yes | (pair ? v->dst[1] * yes << 16 : 0);
    }
}
