/* PTX's value types and state spaces, and where the simulator puts each space. */
#ifndef WARPSIM_TYPES_H
#define WARPSIM_TYPES_H

#include "base/util.h"

/* The untyped .bN types count as unsigned. */
enum type {
    TY_NONE,
    TY_PRED,
    TY_U8,
    TY_U16,
    TY_U32,
    TY_U64,
    TY_S8,
    TY_S16,
    TY_S32,
    TY_S64,
    TY_F16,
    TY_BF16,
    TY_F32,
    TY_F64,
    TY_F16X2,
    TY_BF16X2
};

static inline unsigned type_bits(enum type type) {
    static const uint8_t bits[] = {64, 1, 8, 16, 32, 64, 8, 16, 32, 64, 16, 16, 32, 64, 32, 32};
    return bits[type];
}

static inline unsigned type_bytes(enum type type) {
    return (type_bits(type) + 7) / 8;
}

static inline bool is_signed(enum type type) {
    return type >= TY_S8 && type <= TY_S64;
}

static inline bool is_float(enum type type) {
    return type >= TY_F16;
}

/* The low `bits` of a value, widened to 64 with zeros or with its sign. */
static inline uint64_t extend_bits(uint64_t value, unsigned bits, bool with_sign) {
    uint64_t sign = with_sign && bits ? UINT64_C(1) << (bits - 1) : 0;
    return ((value & low_bits(bits)) ^ sign) - sign;
}

static inline uint64_t extend(uint64_t value, enum type type) {
    return extend_bits(value, type_bits(type), is_signed(type));
}

enum space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_CONST, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAM };

/* Shared and parameter addresses have 32 bits, and local ones SPACE_BITS; the generic address adds
 * the space's origin. Global and constant addresses are generic already. */
enum { SPACE_BITS = 40, FIRST_SPACE = 0x18 };

static inline uint64_t space_origin(enum space space) {
    return space >= SPACE_SHARED ? ((uint64_t)FIRST_SPACE + space) << SPACE_BITS : 0;
}

static inline enum space space_of(uint64_t generic) {
    uint64_t space = (generic >> SPACE_BITS) - FIRST_SPACE;
    return space >= SPACE_SHARED && space <= SPACE_PARAM ? (enum space)space : SPACE_GLOBAL;
}

/* Those spaces are cut into windows that each hold one object, with room on both sides, so that an
 * overrun cannot land in a neighbour. Shared: a window per variable. Local: each call has one for
 * each of its areas, and then one for each array; the very first two mean the running function. */
enum { WINDOW_BITS = 20, WINDOW_LEAD = 1 << 18, MAX_WINDOWS = 1 << 12, MAX_LOCAL_BYTES = 1 << 19 };
enum { AREA_ARRAYS, AREA_ARGUMENTS, AREA_COUNT };

static inline uint64_t window_start(uint32_t window) {
    return ((uint64_t)window << WINDOW_BITS) + WINDOW_LEAD;
}

#define FUNCTION_ORIGIN (UINT64_C(0x1e00) << 32) /* plus the function's number in its module */

#endif
