/* What a matrix instruction does, as tables. Its registers are copied one after another, each with
 * all of its lanes, to a stage. The tables hold offsets there, in bytes. */
#ifndef WARPSIM_PTX_MATRIX_H
#define WARPSIM_PTX_MATRIX_H

#include "ptx/types.h"

enum { MAX_TILE = 512, MAX_MATRIX_SIDE = 32, STAGE_BYTES = 4096 };

struct tile {
    enum type type; /* TY_F32 in a product's factors stands for tf32 */
    uint32_t rows, columns;
    uint16_t at[MAX_TILE]; /* row by row */
};

/* Either d = a * b + c or, where `moves` is not 0, a rearrangement: that many elements go from
 * a.at[i] to d.at[i]. */
struct matrix_form {
    uint64_t name; /* a hash of the mnemonic */
    struct tile a, b, c, d;
    uint32_t moves;
    uint32_t group; /* how many products are added before each rounding */
    bool saturates;
};

#endif
