// Reads one block of a Harwell-Boeing file (pointers, row indices or values) a line at a time,
// deciding for each line whether to cut it by width or to split it at blanks.
#ifndef WARPLAB_MATRIX_BLOCK_H
#define WARPLAB_MATRIX_BLOCK_H

#include "format.h"
#include "input.h"

struct block {
    // Set by the caller, with all else zero.
    const struct format *format;
    const char *noun; // for messages: "pointer"
    int total;
    bool integers;
    bool more_follows; // right-hand sides come next, so the file's end cannot show a miscount

    // What block_next found on the current line: numbers first to first + count - 1.
    double *numbers;
    int first, count;

    long lines;
    long doubtful_line; // the first whose reading is right only if the format's counts are
    int next_field;
    int pitch, tail; // of the first line's numbers, if they were evenly spaced
    bool was_split, had_blank_field;
};

// Returns false when all numbers have been read, or after an error: see in->failed.
bool block_next(struct block *block, struct input *in);
void block_free(struct block *block);

#endif
