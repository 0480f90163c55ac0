// The lab kit inside the student's process. Its driver, kit.c, carries out a script that the grader
// makes from the lab's check file, and reaches the lab's functions through a generated shim.
#ifndef WARPLAB_KIT_H
#define WARPLAB_KIT_H

#include <stdint.h>

#include "device.h"

#ifdef __cplusplus
extern "C" {
#endif

struct kit_launch {
    dim3 grid, block;
    size_t shared_bytes;
};

// A row holds the arguments and the result of one call.
struct kit_function {
    const char *key;
    size_t row_bytes;
    bool rows_on_device; // a __device__ function: each thread makes one row's call
    void (*fill)(void *row);
    void (*run)(void *rows, int count, const struct kit_launch *launch);
    void (*send)(void *rows, int count);
};

// An argument that the check file gives by name, such as a member of an enum or a callback.
struct kit_symbol {
    const char *name;
    uint64_t bits;
};

// The shim defines these. A NULL key or name ends each.
extern const struct kit_function kit_functions[];
extern const struct kit_symbol kit_symbols[];

// The script's next argument, as an integer or address, and as a real.
struct kit_value {
    uint64_t bits;
    double real;
};
struct kit_value kit_next_value(void);

// Sends a field of the current call's results to the grader.
void kit_send(const char *field, enum check_type type, const void *values, int count);

// Keeps a pointer that the current call returned, for later calls.
void kit_keep(const void *pointer);

#ifdef __cplusplus
}
#endif

#endif
