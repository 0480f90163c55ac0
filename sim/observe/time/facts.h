/* What an assembler can know about a routine's registers. */
#ifndef WARPSIM_OBSERVE_TIME_FACTS_H
#define WARPSIM_OBSERVE_TIME_FACTS_H

#include "ptx/program.h"

struct fact {
    uint32_t definitions, uses;
    const struct inst *definition, *user; /* the last of each */
    uint32_t address_uses, wide_sum_uses; /* as a base address, and in a 64-bit sum */
    uint8_t low_zeros;                    /* bits at the low end that are surely 0 */
    bool varies;                          /* between the lanes of a warp */
};

struct facts {
    const struct program *program;
    const struct inst *first, *end; /* as written */
    struct fact *of;                /* by register */
};

struct facts facts_find(const struct program *program, const struct routine *routine);
/* NULL if it is not a register. */
static inline struct fact *fact_of(const struct facts *facts, operand o) {
    return is_register(o) ? &facts->of[register_number(o)] : NULL;
}

uint64_t constant_of(const struct program *program, operand o);
bool varies(const struct facts *facts, operand o);
unsigned low_zeros(const struct facts *facts, operand o);
/* The one instruction that writes it, or NULL. */
const struct inst *sole_definition(const struct facts *facts, operand o);
/* Whether it only gives a value another name, or another view of the same bits. */
bool is_renaming(const struct facts *facts, const struct inst *in);

#endif
