/* A cuBLAS call on its way to a stream. */
#ifndef WARPSIM_FRONT_LIBRARIES_BLAS_H
#define WARPSIM_FRONT_LIBRARIES_BLAS_H

#include "front/libraries/algebra.h"
#include "front/libraries/library.h"

enum { BLAS_NO_HANDLE = 1, BLAS_INVALID = 7, BLAS_COPY_FAILED = 11, BLAS_FAILED = 13 };

struct blas {
    handle stream;
    int scalars_on_device, math_mode;
};

/* A batch of matrices as the program gives it: by columns, each `lead` elements on from the last.
 */
struct matrix {
    const void *start;
    enum type type;
    int lead, is_transposed;
    long long stride;
};

struct blas_call {
    const struct blas *blas;
    struct routine_call routine;
    struct algebra algebra;
    int error;
};

struct blas_call blas_begin(const char *name, handle h, algebra_routine *run, enum type type);
/* `rows` and `columns` are those after any transposing. */
void blas_matrix(struct blas_call *call, int array, const char *role, struct matrix m, int rows,
                 int columns);
/* As a matrix of one column. */
void blas_vector(struct blas_call *call, int array, const char *role, const void *start, int count,
                 int step);
void blas_scalar(struct blas_call *call, int array, const void *value);
void blas_result(struct blas_call *call, void *place, enum type type);
int blas_end(struct blas_call *call);

#endif
