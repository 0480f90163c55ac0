// Builds the one-line message of a struct matrix_error.
#ifndef WARPLAB_MATRIX_MESSAGE_H
#define WARPLAB_MATRIX_MESSAGE_H

#include "types.h"

#include <stdarg.h>

// Line 0 stands for the file as a whole.
void matrix_error_set(struct matrix_error *error, const char *path, long line, const char *format,
                      va_list arguments) __attribute__((format(printf, 4, 0)));

#endif
