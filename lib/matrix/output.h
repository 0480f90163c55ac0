// An output file that takes the place of an older one only when it is complete.
#ifndef WARPLAB_MATRIX_OUTPUT_H
#define WARPLAB_MATRIX_OUTPUT_H

#include "types.h"

#include <stdbool.h>
#include <stddef.h>

enum { OUTPUT_PATH_BYTES = 4096, OUTPUT_BUFFER_BYTES = 1 << 16 };

struct output {
    const char *path;
    struct matrix_error *error;
    int fd;
    int write_error; // the errno of the first write that failed
    bool direct;     // a device, a pipe or standard output, which cannot be replaced
    bool replaces;
    char target[OUTPUT_PATH_BYTES];         // the path after following symbolic links
    char folder[OUTPUT_PATH_BYTES];         // of the target, with its final slash
    char temporary[OUTPUT_PATH_BYTES + 64]; // empty while the new file has no name
    size_t used;
    char buffer[OUTPUT_BUFFER_BYTES];
};

bool output_open(struct output *out, const char *path, struct matrix_error *error);

// Returns the place for the next `size` bytes, at most a buffer's, which the caller must fill.
char *output_space(struct output *out, size_t size);

// Puts the file in place, or reports why not and removes it.
bool output_finish(struct output *out);

#endif
