#include "values.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "lab.h"

const struct value_type type_int = {"int", sizeof(int), &bridge_int};
const struct value_type type_float = {"float", sizeof(float), &bridge_float};
const struct value_type type_double = {"double", sizeof(double), &bridge_double};

const struct value_type *chosen_type(void) {
    if (strcmp(bridge_type, type_int.name) == 0)
        return &type_int;
    return strcmp(bridge_type, type_float.name) == 0 ? &type_float : &type_double;
}

static int nearest_int(double value) {
    return isnan(value) ? 0 : (int)rint(fmin(fmax(value, INT_MIN), INT_MAX));
}

void *values_convert(const struct value_type *type, const double *values, int count) {
    void *typed = lab_allocate(count, type->size);
    for (int i = 0; i < count; i++) {
        if (type == &type_int)
            ((int *)typed)[i] = nearest_int(values[i]);
        else if (type == &type_float)
            ((float *)typed)[i] = (float)values[i];
        else
            ((double *)typed)[i] = values[i];
    }
    return typed;
}

void values_widen(const struct value_type *type, const void *typed, double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (type == &type_int)
            values[i] = ((const int *)typed)[i];
        else if (type == &type_float)
            values[i] = ((const float *)typed)[i];
        else
            values[i] = ((const double *)typed)[i];
    }
}
