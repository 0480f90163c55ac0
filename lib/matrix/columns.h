// Sorts entries that came in any order into compressed columns.
#ifndef WARPLAB_MATRIX_COLUMNS_H
#define WARPLAB_MATRIX_COLUMNS_H

#include "types.h"

#include <stdbool.h>

// Given each entry's column, which it overwrites, this makes m->col_start and orders m->row_index
// and m->values by column, then row, then former place. Returns false if memory runs out.
bool columns_compress(struct matrix *m, int *col_index);

#endif
