// What both readers do while they collect a matrix: check its size and rows, and grow its arrays.
#ifndef WARPLAB_MATRIX_ENTRIES_H
#define WARPLAB_MATRIX_ENTRIES_H

#include "input.h"

// Checks the header's numbers against the limits and m->symmetry, and stores them in *m.
bool entries_set_size(struct input *in, struct matrix *m, double rows, double cols, double entries);

// Grows with the numbers that the file really holds, so a false header costs no memory.
struct growing {
    void *items;
    size_t item_size;
    int capacity;
    int limit; // the header's count
};

// Makes room for `count` items, at most the limit. Even a count of 0 leaves a pointer to free.
bool entries_reserve(struct input *in, struct growing *array, int count);

// Which sides of the diagonal hold entries so far.
struct sides {
    bool below, above;
};

// Checks entry number `entry` at `row`, `col`, all of which count from 1.
bool entries_check_place(struct input *in, const struct matrix *m, struct sides *sides, int entry,
                         double row, double col);

#endif
