// Fields in host memory, and the serial run that all others are compared with.
#ifndef LAB05_FIELD_H
#define LAB05_FIELD_H

#include <stdint.h>

#include "stencil.h"

// With this many cells each way, an index still fits an int.
enum { LARGEST_SIDE = 32768 };

struct grid make_grid(int width, int height, bool heat);

// These count the border and the padding too.
size_t field_floats(struct grid grid);
size_t field_bytes(struct grid grid);

// Not filled. Release it with free().
float *field_allocate(struct grid grid);

// Random values. For heat they are 0 to 100, inside a border that is hot at the top and else cold.
void field_fill(float *field, struct grid grid, bool heat, uint64_t seed);

// One step of rows first to last, on one thread.
void serial_sweep(const float *in, float *out, struct grid grid, int first, int last);

// How many cells are infinite or NaN.
int field_count_overflowed(const float *field, struct grid grid);

// A device may turn any result below FLT_MIN, a denormal, into 0. Where that explains a cell's
// difference, the cell is given the wanted value.
void field_forgive_flushes(float *got, const float *want, struct grid grid, int steps);

#endif
