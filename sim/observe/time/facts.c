#include "observe/time/facts.h"

enum { ALL_ZEROS = 32, MAX_ROUNDS = 64 };

uint64_t constant_of(const struct program *p, operand o) {
    return p->constants.at[operand_offset(o) / sizeof(struct constant)].wide[0];
}

bool varies(const struct facts *facts, operand o) {
    return is_register(o) && fact_of(facts, o)->varies;
}

static unsigned zeros_of(uint64_t value) {
    return (uint32_t)value ? (unsigned)__builtin_ctz((uint32_t)value) : ALL_ZEROS;
}

unsigned low_zeros(const struct facts *facts, operand o) {
    return is_register(o) ? fact_of(facts, o)->low_zeros
           : o            ? zeros_of(constant_of(facts->program, o))
                          : 0;
}

const struct inst *sole_definition(const struct facts *facts, operand o) {
    const struct fact *fact = fact_of(facts, o);
    return fact && fact->definitions == 1 ? fact->definition : NULL;
}

bool is_renaming(const struct facts *facts, const struct inst *in) {
    if (in->op == OP_CVTA)
        return true;
    if (in->op == OP_MOV) /* the halves of 64 bits are registers of their own */
        return in->sources + in->results == 2 || type_bits(in->type) == 64;
    if (in->op != OP_CVT || is_float(in->type) || is_float(in->source_type))
        return false;
    const struct inst *from = sole_definition(facts, in->src[0]);
    bool extended_by_load = from && from->op == OP_LD && type_bits(in->type) <= 32;
    return type_bits(in->type) <= type_bits(in->source_type) || extended_by_load;
}

static unsigned result_zeros(const struct facts *facts, const struct inst *in) {
    unsigned a = low_zeros(facts, in->src[0]), b = low_zeros(facts, in->src[1]);
    if (is_float(in->type) || in->mode == MODE_HI)
        return 0;
    switch (in->op) {
    case OP_MOV:
    case OP_CVT:
    case OP_CVTA:
    case OP_NEG:
        return in->results == 1 && !is_float(in->source_type) ? a : 0;
    case OP_ADD:
    case OP_SUB:
    case OP_OR:
    case OP_XOR:
    case OP_SELP:
        return MIN(a, b);
    case OP_AND:
        return MAX(a, b);
    case OP_MUL:
        return a + b;
    case OP_MAD:
        return MIN(a + b, low_zeros(facts, in->src[2]));
    case OP_SHL:
        return a + (is_register(in->src[1]) ? 0 : constant_of(facts->program, in->src[1]) % 64);
    default:
        return 0;
    }
}

static bool result_varies(const struct facts *facts, const struct inst *in) {
    if (in->op == OP_SPECIAL)
        return in->target < SR_NTID || (in->target >= SR_LANEID && in->target <= SR_WARPID);
    bool found = in->op == OP_ATOM || in->op == OP_SHFL || varies(facts, in->guard) ||
                 (in->op == OP_LD && in->space == SPACE_LOCAL);
    for (unsigned i = 0; i < in->sources; i++)
        found |= varies(facts, in->src[i]);
    return found;
}

static void note_use(const struct facts *facts, const struct inst *in, operand o, bool is_address) {
    struct fact *fact = fact_of(facts, o);
    if (!fact)
        return;
    fact->uses++;
    fact->user = in;
    fact->address_uses += is_address;
    fact->wide_sum_uses += in->op == OP_ADD && !is_float(in->type) && type_bits(in->type) == 64;
}

/* Starts from the best case, and gives up what any definition does not bear out. */
static bool refine(const struct facts *facts) {
    bool changed = false;
    for (const struct inst *in = facts->first; in < facts->end; in++) {
        for (unsigned i = 0; i < in->results; i++) {
            struct fact *fact = fact_of(facts, in->dst[i]);
            if (!fact)
                continue;
            uint8_t zeros = (uint8_t)MIN(fact->low_zeros, result_zeros(facts, in));
            bool now_varies = fact->varies || result_varies(facts, in);
            changed |= zeros != fact->low_zeros || now_varies != fact->varies;
            fact->low_zeros = zeros, fact->varies = now_varies;
        }
    }
    return changed;
}

struct facts facts_find(const struct program *p, const struct routine *routine) {
    struct facts facts = {p, p->as_written.at + routine->entry, p->as_written.at + routine->end,
                          xcalloc(routine->registers, sizeof(struct fact))};
    for (const struct inst *in = facts.first; in < facts.end; in++) {
        note_use(&facts, in, in->guard, false);
        for (unsigned i = 0; i < in->sources; i++)
            note_use(&facts, in, in->src[i], in->unit == UNIT_MEMORY && !i);
        for (unsigned i = 0; i < in->results; i++) {
            struct fact *fact = fact_of(&facts, in->dst[i]);
            if (fact)
                fact->definitions++, fact->definition = in, fact->low_zeros = ALL_ZEROS;
        }
    }
    for (int round = 0; round < MAX_ROUNDS && refine(&facts); round++)
        continue;
    return facts;
}
