// Reads and writes the sparse matrices of types.h.
// docs/matrices.md says which files are read and what is written.
#ifndef WARPLAB_MATRIX_H
#define WARPLAB_MATRIX_H

#include "types.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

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
