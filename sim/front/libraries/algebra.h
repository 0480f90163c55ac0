/* The arithmetic behind cuBLAS. It works in doubles, and rounds each result once. */
#ifndef WARPSIM_FRONT_LIBRARIES_ALGEBRA_H
#define WARPSIM_FRONT_LIBRARIES_ALGEBRA_H

#include "ptx/types.h"

/* The arrays of a routine. OUT may be the same memory as C. */
enum { ARRAY_A, ARRAY_B, ARRAY_C, ARRAY_OUT, ARRAY_ALPHA, ARRAY_BETA };

/* Where a batch of matrices has its elements. The steps count elements. */
struct view {
    int64_t first, row, column, batch;
    enum type type;
};

enum reduction { DOT, SUM_OF_SIZES, NORM, LARGEST_AT, SMALLEST_AT };

struct algebra {
    struct view views[ARRAY_ALPHA];
    int64_t m, n, k, batches;
    double alpha, beta; /* unless they are arrays, of `scalar_type` */
    enum type scalar_type;
    enum reduction reduction;
    bool swaps;
};

double element_get(const void *data, enum type type, int64_t index);

/* Each takes a struct algebra, and NULL for an array that is absent. */
typedef void algebra_routine(const void *arguments, uint8_t *const *data);
/* OUT = alpha A B + beta C or, without B, alpha A + beta C. */
algebra_routine algebra_product;
/* From the m elements of A, and of B for a dot product, to the one of OUT. */
algebra_routine algebra_reduce;
/* From the vectors A and B to C and OUT. Alpha is the cosine and beta the sine, unless it swaps. */
algebra_routine algebra_rotate;

#endif
