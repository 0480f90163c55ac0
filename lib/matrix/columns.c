#include "columns.h"

#include <stdlib.h>

struct entry {
    int row, place;
    double value;
};

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left;
    const struct entry *b = right;
    return a->row != b->row ? a->row - b->row : a->place - b->place;
}

static bool sort_column(int *rows, double *values, int length) {
    int in_order = 1;
    while (in_order < length && rows[in_order - 1] <= rows[in_order])
        in_order++;
    if (in_order >= length)
        return true;
    struct entry *entries = malloc((size_t)length * sizeof *entries);
    if (!entries)
        return false;
    for (int i = 0; i < length; i++)
        entries[i] = (struct entry){rows[i], i, values[i]};
    qsort(entries, (size_t)length, sizeof *entries, compare_entries);
    for (int i = 0; i < length; i++) {
        rows[i] = entries[i].row;
        values[i] = entries[i].value;
    }
    free(entries);
    return true;
}

// Swaps each entry to its target, so that no second copy of the matrix is needed.
static void permute(struct matrix *m, int *target) {
    for (int i = 0; i < m->entries; i++) {
        while (target[i] != i) {
            int j = target[i];
            struct entry displaced = {m->row_index[j], target[j], m->values[j]};
            m->row_index[j] = m->row_index[i];
            m->values[j] = m->values[i];
            target[j] = j;
            m->row_index[i] = displaced.row;
            m->values[i] = displaced.value;
            target[i] = displaced.place;
        }
    }
}

bool columns_compress(struct matrix *m, int *col_index) {
    int *start = m->col_start = calloc((size_t)m->cols + 1, sizeof *start);
    if (!start)
        return false;
    // Each start[c] first counts up to its column's end, then down to its start.
    for (int i = 0; i < m->entries; i++)
        start[col_index[i]]++;
    for (int c = 0; c < m->cols; c++)
        start[c + 1] += start[c];
    for (int i = m->entries - 1; i >= 0; i--)
        col_index[i] = --start[col_index[i]];
    permute(m, col_index);

    for (int c = 0; c < m->cols; c++)
        if (!sort_column(m->row_index + start[c], m->values + start[c], start[c + 1] - start[c]))
            return false;
    return true;
}
