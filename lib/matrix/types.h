// A sparse matrix in compressed columns, and why a file could not be read or written.
#ifndef WARPLAB_MATRIX_TYPES_H
#define WARPLAB_MATRIX_TYPES_H

enum {
    MATRIX_TITLE_BYTES = 72,
    MATRIX_KEY_BYTES = 8,
    // The most rows, columns or entries: one more than this must still fit an int.
    MATRIX_MAX_COUNT = 2147483646,
};

// A symmetric or skew matrix holds one triangle only, the one that its file stored.
enum matrix_symmetry { MATRIX_UNSYMMETRIC, MATRIX_SYMMETRIC, MATRIX_SKEW };

// Column c holds the entries col_start[c] to col_start[c + 1] - 1. All indices count from 0.
struct matrix {
    int rows, cols, entries;
    int *col_start; // cols + 1 offsets
    int *row_index; // one per entry
    double *values; // one per entry; 1.0 where the file holds only a pattern
    enum matrix_symmetry symmetry;
    char title[MATRIX_TITLE_BYTES + 1];
    char key[MATRIX_KEY_BYTES + 1];
};

// One line with no newline: "file:line: cause", or "file: cause" where no line is at fault.
struct matrix_error {
    char message[1024];
};

#endif
