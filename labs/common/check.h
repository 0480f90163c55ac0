// The driver's side of grading. The grader runs `labNN --check POINT SEED [CASE]`, and the driver
// sends it each case's inputs and outputs on a channel of their own. The driver judges nothing.
//
//     if (check_case("one", "a single value")) {
//         ...make the inputs with check_random...
//         check_input("in", CHECK_FLOAT, in, 1);
//         check_call();
//         ...the student's function...
//         check_return();
//         check_output("out", CHECK_FLOAT, out, 1);
//     }
#ifndef WARPLAB_CHECK_H
#define WARPLAB_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum check_type {
    CHECK_INT,
    CHECK_UINT32,
    CHECK_INT64,
    CHECK_UINT64,
    CHECK_FLOAT,
    CHECK_DOUBLE,
    CHECK_BYTE
};

// If the arguments ask for a check, calls run_cases(POINT) and ends the program.
void check_if_asked(int argc, char **argv, void (*run_cases)(int point));

// Starts a case, unless another one was asked for. `about` describes it to the student.
__attribute__((format(printf, 2, 3))) bool check_case(const char *name, const char *about, ...);

// Whether the grader asked for this case alone.
bool check_asked_for(const char *name);

// Uniform from `least` up to `most`. The numbers depend on the seed and the case's name alone.
double check_random(double least, double most);
uint64_t check_random_bits(void);

// These take host memory.
void check_input(const char *name, enum check_type type, const void *data, size_t count);
void check_output(const char *name, enum check_type type, const void *data, size_t count);

// The bytes that one value of this type takes.
size_t check_type_size(enum check_type type);

// The launches, copies and runtime calls between these two are the student's.
void check_call(void);
void check_return(void);

// Ends the program over a fault at a source line, and tells the grader if it is listening.
__attribute__((noreturn)) void check_fault(const char *kind, const char *file, int line,
                                           const char *message);

#ifdef __cplusplus
}
#endif

#endif
