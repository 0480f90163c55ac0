// Reads a file or pipe line by line, whatever its line ends, holding little more than one line.
#ifndef WARPLAB_MATRIX_INPUT_H
#define WARPLAB_MATRIX_INPUT_H

#include "text.h"
#include "types.h"

#include <stdio.h>

enum { INPUT_MAX_LINE = 1 << 24, INPUT_HEAD_BYTES = 512 };

enum input_encoding { INPUT_BYTES, INPUT_UTF16_LITTLE, INPUT_UTF16_BIG };

struct input {
    struct text line; // without its line end; valid until the next line is read
    long number;      // of that line, from 1
    bool terminated;  // false if the file ended in place of a line end
    bool failed;      // the error has been set

    char head[INPUT_HEAD_BYTES]; // the file's first bytes as they came
    size_t head_length;

    const char *path;
    struct matrix_error *error;
    FILE *file;
    enum input_encoding encoding;
    char *buffer;
    size_t capacity, next, filled;
    bool at_end, after_cr, repeat;
};

// input_close must follow, even if this fails.
bool input_open(struct input *in, const char *path, struct matrix_error *error);
void input_close(struct input *in);

// Both return false at the end of the file, or after an error.
bool input_next(struct input *in);
bool input_next_nonblank(struct input *in);

// Makes the next read return the current line again.
void input_put_back(struct input *in);

// Blames the current line and returns false. The first error stays, so a caller need not tell
// the end of the file from a failed read before it reports the former.
bool input_fail(struct input *in, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
