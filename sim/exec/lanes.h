/* Routines that work on all 32 lanes at once. lanes.c is compiled once for each instruction set. */
#ifndef WARPSIM_LANES_H
#define WARPSIM_LANES_H

#include "ptx/program.h"

/* One form of an instruction. `widths` has a letter for the result and for each source: n for a
 * narrow row, w for a wide one. */
struct vector_form {
    uint8_t op, type, source_type, mode;
    const char *widths;
    vector_routine *routine;
};

/* How the lanes of a request lie, counted in bytes from the first active one. An idle lane has
 * a step of 0. */
struct pattern {
    int32_t steps[LANES];
    int32_t lowest, highest;
    uint32_t mask;
    uint32_t follows,
        repeats; /* lanes that are one value on from the active one before, or level */
    bool rising;
};

struct lane_routines {
    const struct vector_form *forms;
    size_t form_count;
    uint32_t (*mask_of)(const uint32_t *predicates);
    void (*blend)(void *row, const void *values, uint32_t mask, bool wide);
    /* Whether the addresses in `row` lie as the pattern says. */
    bool (*match)(const void *row, bool wide, const struct pattern *pattern);
    void (*gather)(void *row, const uint8_t *data, const struct pattern *pattern, bool wide);
};

extern const struct lane_routines lanes_portable, lanes_avx2, lanes_avx512;

#endif
