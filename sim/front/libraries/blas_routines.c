/* cuBLAS's routines on real vectors and matrices. */
#include "front/cuda/imports.h"
#include "front/libraries/blas.h"

struct vector {
    const void *start;
    int step;
};

/* The call's name without its version, its handle, and the type of its elements. */
struct caller {
    const char *name;
    handle blas;
    enum type type;
};

static struct blas_call begin(struct caller c, algebra_routine *run, int m) {
    struct blas_call call = blas_begin(c.name, c.blas, run, c.type);
    call.algebra.m = m;
    return call;
}

static void update(struct blas_call *call, const char *role, struct vector v, int count) {
    blas_vector(call, ARRAY_C, role, v.start, count, v.step);
    blas_vector(call, ARRAY_OUT, role, v.start, count, v.step);
}

/* y = alpha x + y or, without `adds`, y = x. */
static int add_vector(struct caller c, int n, bool adds, const void *alpha, struct vector x,
                      struct vector y) {
    struct blas_call call = begin(c, algebra_product, n);
    call.algebra.beta = adds;
    if (adds)
        blas_scalar(&call, ARRAY_ALPHA, alpha);
    blas_vector(&call, ARRAY_A, "x", x.start, n, x.step);
    update(&call, "y", y, n);
    return blas_end(&call);
}

static int scale(struct caller c, int n, const void *alpha, struct vector x) {
    struct blas_call call = begin(c, algebra_product, x.step > 0 ? n : 0);
    blas_scalar(&call, ARRAY_ALPHA, alpha);
    blas_vector(&call, ARRAY_A, "x", x.start, n, x.step);
    blas_vector(&call, ARRAY_OUT, "x", x.start, n, x.step);
    return blas_end(&call);
}

static int rotate(struct caller c, int n, struct vector x, struct vector y, bool swaps,
                  const void *cosine, const void *sine) {
    struct blas_call call = begin(c, algebra_rotate, n);
    call.algebra.swaps = swaps;
    if (!swaps) {
        blas_scalar(&call, ARRAY_ALPHA, cosine);
        blas_scalar(&call, ARRAY_BETA, sine);
    }
    blas_vector(&call, ARRAY_A, "x", x.start, n, x.step);
    blas_vector(&call, ARRAY_B, "y", y.start, n, y.step);
    blas_vector(&call, ARRAY_C, "x", x.start, n, x.step);
    blas_vector(&call, ARRAY_OUT, "y", y.start, n, y.step);
    return blas_end(&call);
}

static int reduce(struct caller c, enum reduction how, int n, struct vector x, struct vector y,
                  void *result) {
    n = how == DOT || x.step > 0 ? n : 0;
    struct blas_call call = begin(c, algebra_reduce, n);
    call.algebra.reduction = how;
    blas_vector(&call, ARRAY_A, "x", x.start, n, x.step);
    blas_vector(&call, ARRAY_B, "y", y.start, how == DOT ? n : 0, y.step);
    blas_result(&call, result, how >= LARGEST_AT ? TY_S32 : c.type);
    return blas_end(&call);
}

static int gemv(struct caller c, int m, int n, const void *alpha, struct matrix a, struct vector x,
                const void *beta, struct vector y) {
    int rows = a.is_transposed ? n : m, columns = a.is_transposed ? m : n;
    struct blas_call call = begin(c, algebra_product, columns ? rows : 0);
    call.algebra.k = columns;
    blas_scalar(&call, ARRAY_ALPHA, alpha);
    blas_scalar(&call, ARRAY_BETA, beta);
    blas_matrix(&call, ARRAY_A, "A", a, rows, columns);
    blas_vector(&call, ARRAY_B, "x", x.start, columns, x.step);
    update(&call, "y", y, rows);
    return blas_end(&call);
}

static int ger(struct caller c, int m, int n, const void *alpha, struct vector x, struct vector y,
               struct matrix a) {
    struct blas_call call = begin(c, algebra_product, m);
    call.algebra.n = n, call.algebra.k = 1, call.algebra.beta = 1;
    blas_scalar(&call, ARRAY_ALPHA, alpha);
    blas_vector(&call, ARRAY_A, "x", x.start, m, x.step);
    blas_vector(&call, ARRAY_B, "y", y.start, n, y.step);
    blas_matrix(&call, ARRAY_C, "A", a, m, n);
    blas_matrix(&call, ARRAY_OUT, "A", a, m, n);
    return blas_end(&call);
}

static int geam(struct caller c, int m, int n, const void *alpha, struct matrix a, const void *beta,
                struct matrix b, struct matrix out) {
    struct blas_call call = begin(c, algebra_product, m);
    call.algebra.n = n;
    blas_scalar(&call, ARRAY_ALPHA, alpha);
    blas_scalar(&call, ARRAY_BETA, beta);
    blas_matrix(&call, ARRAY_A, "A", a, m, n);
    blas_matrix(&call, ARRAY_C, "B", b, m, n);
    blas_matrix(&call, ARRAY_OUT, "C", out, m, n);
    return blas_end(&call);
}

/* The caller's type is that of alpha and beta. */
static int gemm(struct caller c, int m, int n, int k, const void *alpha, struct matrix a,
                struct matrix b, const void *beta, struct matrix out, int batches) {
    struct blas_call call = begin(c, algebra_product, m);
    call.algebra.n = n, call.algebra.k = k, call.algebra.batches = batches;
    call.routine.type = a.type;
    blas_scalar(&call, ARRAY_ALPHA, alpha);
    blas_scalar(&call, ARRAY_BETA, beta);
    blas_matrix(&call, ARRAY_A, "A", a, m, k);
    blas_matrix(&call, ARRAY_B, "B", b, k, n);
    blas_matrix(&call, ARRAY_C, "C", out, m, n);
    blas_matrix(&call, ARRAY_OUT, "C", out, m, n);
    return blas_end(&call);
}

/* From a cudaDataType, or from a cublasComputeType_t, whose numbers start at 64. */
static enum type type_of(int number) {
    static const uint8_t types[] = {
        [0] = TY_F32,  [1] = TY_F64,  [2] = TY_F16,  [3] = TY_S8,   [10] = TY_S32, [14] = TY_BF16,
        [64] = TY_F16, [65] = TY_F16, [68] = TY_F32, [69] = TY_F32, [70] = TY_F64, [71] = TY_F64,
        [72] = TY_S32, [73] = TY_S32, [74] = TY_F32, [75] = TY_F32, [77] = TY_F32, [78] = TY_F32};
    if ((unsigned)number >= COUNT(types) || !types[number])
        unsupported("cuBLAS on complex numbers, or on reals of less than 16 bits");
    return types[number];
}

#define ROUTINE(name, version, type, work, ...)                                                    \
    API int cublas##name##version(handle blas, __VA_ARGS__) {                                      \
        struct caller caller;                                                                      \
        return LIBRARY_CALL((caller = (struct caller){"cublas" #name, blas, type}, work));         \
    }
#define BOTH(name, version, ...)                                                                   \
    ROUTINE(S##name, version, TY_F32, __VA_ARGS__) ROUTINE(D##name, version, TY_F64, __VA_ARGS__)

/* Each pair is an operand as it is passed, and as it is used. */
#define VECTOR(v) const void *v##_start, int v##_step
#define V(v) ((struct vector){v##_start, v##_step})
#define MATRIX(m) const void *m##_start, int m##_lead
#define M(m, transposed, stride)                                                                   \
    ((struct matrix){m##_start, caller.type, m##_lead, transposed, stride})
#define TYPED_MATRIX(m) const void *m##_start, int m##_type, int m##_lead
#define TYPED(m, transposed, stride)                                                               \
    ((struct matrix){m##_start, type_of(m##_type), m##_lead, transposed, stride})

BOTH(axpy, _v2, add_vector(caller, n, true, alpha, V(x), V(y)), int n, const void *alpha, VECTOR(x),
     VECTOR(y))
BOTH(copy, _v2, add_vector(caller, n, false, NULL, V(x), V(y)), int n, VECTOR(x), VECTOR(y))
BOTH(scal, _v2, scale(caller, n, alpha, V(x)), int n, const void *alpha, VECTOR(x))
BOTH(swap, _v2, rotate(caller, n, V(x), V(y), true, NULL, NULL), int n, VECTOR(x), VECTOR(y))
BOTH(rot, _v2, rotate(caller, n, V(x), V(y), false, c, s), int n, VECTOR(x), VECTOR(y),
     const void *c, const void *s)
BOTH(dot, _v2, reduce(caller, DOT, n, V(x), V(y), out), int n, VECTOR(x), VECTOR(y), void *out)

#define REDUCTION(single, twice, how)                                                              \
    ROUTINE(single, _v2, TY_F32, reduce(caller, how, n, V(x), V(x), out), int n, VECTOR(x),        \
            void *out)                                                                             \
    ROUTINE(twice, _v2, TY_F64, reduce(caller, how, n, V(x), V(x), out), int n, VECTOR(x),         \
            void *out)
REDUCTION(Sasum, Dasum, SUM_OF_SIZES)
REDUCTION(Snrm2, Dnrm2, NORM)
REDUCTION(Isamax, Idamax, LARGEST_AT)
REDUCTION(Isamin, Idamin, SMALLEST_AT)

BOTH(gemv, _v2, gemv(caller, m, n, alpha, M(a, ta, 0), V(x), beta, V(y)), int ta, int m, int n,
     const void *alpha, MATRIX(a), VECTOR(x), const void *beta, VECTOR(y))
BOTH(ger, _v2, ger(caller, m, n, alpha, V(x), V(y), M(a, 0, 0)), int m, int n, const void *alpha,
     VECTOR(x), VECTOR(y), MATRIX(a))
BOTH(geam, , geam(caller, m, n, alpha, M(a, ta, 0), beta, M(b, tb, 0), M(c, 0, 0)), int ta, int tb,
     int m, int n, const void *alpha, MATRIX(a), const void *beta, MATRIX(b), MATRIX(c))

#define GEMM_START int ta, int tb, int m, int n, int k, const void *alpha
#define GEMM(name, version, type, use, passed, ...)                                                \
    ROUTINE(name, version, type,                                                                   \
            gemm(caller, m, n, k, alpha, use(a, ta, 0), use(b, tb, 0), beta, use(c, 0, 0), 1),     \
            GEMM_START, passed(a), passed(b), const void *beta, passed(c), ##__VA_ARGS__)
#define BATCHED(name, type, use, passed, ...)                                                      \
    ROUTINE(                                                                                       \
        name, , type,                                                                              \
        gemm(caller, m, n, k, alpha, use(a, ta, sa), use(b, tb, sb), beta, use(c, 0, sc), count),  \
        GEMM_START, passed(a), long long sa, passed(b), long long sb, const void *beta, passed(c), \
        long long sc, int count, ##__VA_ARGS__)
GEMM(Sgemm, _v2, TY_F32, M, MATRIX)
GEMM(Dgemm, _v2, TY_F64, M, MATRIX)
GEMM(Hgemm, , TY_F16, M, MATRIX)
GEMM(SgemmEx, , TY_F32, TYPED, TYPED_MATRIX)
GEMM(GemmEx, , type_of(sums), TYPED, TYPED_MATRIX, int sums)
BATCHED(SgemmStridedBatched, TY_F32, M, MATRIX)
BATCHED(DgemmStridedBatched, TY_F64, M, MATRIX)
BATCHED(HgemmStridedBatched, TY_F16, M, MATRIX)
BATCHED(GemmStridedBatchedEx, type_of(sums), TYPED, TYPED_MATRIX, int sums)
