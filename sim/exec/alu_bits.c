/* Instructions that move and pick bits, whatever the bits mean. */
#include "exec/alu.h"

static void move(const struct inst *in, struct lane_values *v) {
    unsigned width = type_bits(in->type) / MAX(in->sources, in->results);
    uint64_t whole = 0;
    for (unsigned i = 0; i < in->sources; i++)
        whole |= (v->src[i] & low_bits(in->sources > 1 ? width : 64)) << width * i;
    for (unsigned i = 0; i < in->results; i++)
        v->dst[i] = whole >> width * i & low_bits(type_bits(in->type) / in->results);
}

static uint64_t truth_table(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static unsigned significant_bits(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static uint64_t find_top_bit(const struct inst *in, uint64_t a) {
    unsigned count = significant_bits(is_signed(in->type) && (int64_t)a < 0 ? ~a : a);
    return count && in->mode == MODE_SHIFTAMT ? type_bits(in->type) - count : count - 1;
}

static uint64_t find_nth_bit(uint32_t mask, uint32_t base, int32_t offset) {
    if (!offset)
        return base < 32 && (mask >> base & 1) ? base : UINT32_MAX;
    int64_t left = llabs(offset);
    for (uint32_t at = base; at<32; at += offset> 0 ? 1 : UINT32_MAX)
        if ((mask >> at & 1) && !--left)
            return at;
    return UINT32_MAX;
}

static uint64_t reverse(uint64_t a, unsigned width) {
    uint64_t result = 0;
    for (unsigned i = 0; i < width; i++)
        result = result << 1 | (a >> i & 1);
    return result;
}

static uint64_t extract_field(const struct inst *in, uint64_t a, unsigned at, unsigned length) {
    unsigned width = type_bits(in->type);
    if (at >= width)
        return length && is_signed(in->type) && (int64_t)a < 0 ? UINT64_MAX : 0;
    return extend_bits(a >> at, MIN(length, width - at), is_signed(in->type));
}

static uint64_t permute_bytes(const struct inst *in, uint64_t bytes, uint32_t choice) {
    static const uint16_t patterns[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
    if (in->mode >= MODE_F4E && in->mode <= MODE_RC16)
        choice = patterns[in->mode - MODE_F4E][choice & 3];
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, choice >>= 4) {
        uint64_t byte = bytes >> 8 * (choice & 7) & 0xff;
        result |= (choice & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t convert_address(const struct inst *in, uint64_t a) {
    uint64_t origin = space_origin(in->space);
    if (in->op == OP_ISSPACEP)
        return space_of(a) == (origin ? in->space : SPACE_GLOBAL);
    if (!origin || in->mode == MODE_TO)
        return a - origin;
    return origin + (in->space == SPACE_LOCAL ? a : (uint32_t)a);
}

static uint64_t compute(const struct inst *in, const struct lane_values *v) {
    unsigned width = type_bits(in->type);
    uint64_t a = extend(v->src[0], in->type), b = v->src[1], c = v->src[2];
    uint32_t shift = (uint32_t)b;
    uint64_t both = b << 32 | (uint32_t)a;
#define LIMITED(count) (in->flags & F_CLAMP ? MIN((uint32_t)(count), 32) : (uint32_t)(count) % 32)
    switch (in->op) {
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_NOT:
        return ~a;
    case OP_CNOT:
        return !a;
    case OP_LOP3:
        return truth_table(a, b, c, v->src[3]);
    case OP_SHL:
        return shift < width ? a << shift : 0;
    case OP_SHR:
        if (is_signed(in->type))
            return (uint64_t)((int64_t)a >> MIN(shift, 63));
        return shift < width ? a >> shift : 0;
    case OP_SHF:
        return in->mode == MODE_LEFT ? both << LIMITED(c) >> 32 : both >> LIMITED(c);
    case OP_POPC:
        return (uint64_t)__builtin_popcountll(a);
    case OP_CLZ:
        return width - significant_bits(a);
    case OP_BFIND:
        return find_top_bit(in, a);
    case OP_FNS:
        return find_nth_bit((uint32_t)a, shift, (int32_t)c);
    case OP_BREV:
        return reverse(a, width);
    case OP_BFE:
        return extract_field(in, a, b & 0xff, c & 0xff);
    case OP_BFI: {
        uint64_t field = (c & 0xff) < width ? low_bits(v->src[3] & 0xff) << (c & 0xff) : 0;
        return (b & ~field) | (a << (c & 63) & field);
    }
    case OP_BMSK:
        return low_bits(LIMITED(b)) << LIMITED(a);
    case OP_SZEXT:
        return extend_bits(a, LIMITED(b), is_signed(in->type));
    case OP_PRMT:
        return permute_bytes(in, both, (uint32_t)c);
    case OP_SELP:
        return c & 1 ? a : b;
    case OP_SLCT:
        return (in->source_type == TY_F32 ? real_of(c, TY_F32, in) >= 0 : (int32_t)c >= 0) ? a : b;
    default:
        return convert_address(in, v->src[0]);
    }
}

void alu_bits(const struct inst *in, struct lane_values *v) {
    if (in->op == OP_MOV)
        move(in, v);
    else
        v->dst[0] = compute(in, v) & (in->type == TY_PRED ? 1 : UINT64_MAX);
}
