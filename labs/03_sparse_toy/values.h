// The value types. A file's values are doubles, and are converted on the way to the device.
#ifndef SPARSE_VALUES_H
#define SPARSE_VALUES_H

#include "bridge.h"

struct value_type {
    const char *name;
    size_t size;
    const struct bridge_kernels *kernels;
};

extern const struct value_type type_int, type_float, type_double;

// The type that TYPE chose.
const struct value_type *chosen_type(void);

// A new array of `type`. An int is the nearest one to the value, and 0 for NaN.
void *values_convert(const struct value_type *type, const double *values, int count);

// Converts back, exactly.
void values_widen(const struct value_type *type, const void *typed, double *values, int count);

#endif
