// Exact conversion between doubles and decimal digits, several times as fast as the C library's.
#ifndef WARPLAB_MATRIX_DECIMAL_H
#define WARPLAB_MATRIX_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

// The number digits * 10^exponent.
struct decimal {
    uint64_t digits;
    int exponent;
};

// Finds the nearest double. Returns false in the rare case too close to call: ask strtod then.
bool decimal_to_double(struct decimal number, double *value);

// Rounds a finite value above 0 to exactly 17 digits, as printf does. They identify any double.
struct decimal decimal_from_double(double value);

#endif
