#include "entries.h"

#include <stdlib.h>

static bool check_count(struct input *in, const char *noun, double count) {
    if (count < 0)
        return input_fail(in, "the number of %s is negative (%.0f)", noun, count);
    if (count > MATRIX_MAX_COUNT)
        return input_fail(in, "the header claims more %s than the limit of %d", noun,
                          MATRIX_MAX_COUNT);
    return true;
}

bool entries_set_size(struct input *in, struct matrix *m, double rows, double cols,
                      double entries) {
    if (!check_count(in, "rows", rows) || !check_count(in, "columns", cols) ||
        !check_count(in, "entries", entries))
        return false;
    m->rows = (int)rows;
    m->cols = (int)cols;
    m->entries = (int)entries;
    if (m->symmetry != MATRIX_UNSYMMETRIC && m->rows != m->cols)
        return input_fail(in, "a symmetric or skew matrix must be square, not %d x %d", m->rows,
                          m->cols);
    return true;
}

bool entries_reserve(struct input *in, struct growing *array, int count) {
    if (array->items && count <= array->capacity)
        return true;
    long long capacity = 2LL * count + 1024;
    if (capacity > array->limit)
        capacity = array->limit;
    void *items = realloc(array->items, (size_t)(capacity + 1) * array->item_size);
    if (!items)
        return input_fail(in, "out of memory for %d numbers", array->limit);
    array->items = items;
    array->capacity = (int)capacity;
    return true;
}

bool entries_check_place(struct input *in, const struct matrix *m, struct sides *sides, int entry,
                         double row, double col) {
    if (row < 1 || row > m->rows)
        return input_fail(in, "entry %d has row index %.0f; the rows are 1 to %d", entry, row,
                          m->rows);
    if (col < 1 || col > m->cols)
        return input_fail(in, "entry %d has column index %.0f; the columns are 1 to %d", entry, col,
                          m->cols);
    if (m->symmetry == MATRIX_UNSYMMETRIC)
        return true;
    sides->below |= row > col;
    sides->above |= row < col;
    if (sides->below && sides->above)
        return input_fail(in,
                          "entry %d (row %.0f, column %.0f) lies across the diagonal from earlier "
                          "ones, but a symmetric or skew matrix stores one triangle",
                          entry, row, col);
    return true;
}
