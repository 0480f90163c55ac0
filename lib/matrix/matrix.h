// Sparse matrices in compressed columns, and the files that hold them.
// docs/matrices.md says which files are read and what is written.
#ifndef WARPLAB_MATRIX_H
#define WARPLAB_MATRIX_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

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

// Reads a Harwell-Boeing, Rutherford-Boeing or Matrix Market file, told apart by content.
// On failure *m is left empty, so matrix_free is safe either way.
bool matrix_read(const char *path, struct matrix *m, struct matrix_error *error);

// Writes a Harwell-Boeing file. An existing file is replaced only once the new one is complete.
bool matrix_write(const char *path, const struct matrix *m, struct matrix_error *error);

// Tells before a long computation whether matrix_write could create `path`. Changes nothing.
bool matrix_can_write(const char *path, struct matrix_error *error);

void matrix_free(struct matrix *m);

#ifdef __cplusplus
}
#endif

#endif
