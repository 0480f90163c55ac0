// Reads and spells single numbers as Fortran does.
#ifndef WARPLAB_MATRIX_NUMBER_H
#define WARPLAB_MATRIX_NUMBER_H

#include "text.h"

enum { NUMBER_MAX_LENGTH = 1000, NUMBER_REAL_WIDTH = 25 };

// What a format says about a number that leaves out its point or its exponent.
struct implied {
    short decimals; // without a point, this many digits are the fraction
    short scale;    // without an exponent, the number is divided by 10^scale
};

// Each reads the number that `t` starts with, and returns its length or 0 if there is none.
// A real is rounded as by strtod. An integer's magnitude is capped at 2^53, beyond any count.
int number_scan_real(struct text t, struct implied implied, double *value);
int number_scan_integer(struct text t, double *value);

// True if all of `t` is one such number.
bool number_is_real(struct text t, double *value);
bool number_is_integer(struct text t, double *value);

// How many characters a number has from its point on; 0 without a point.
int number_tail(struct text t);

// Each fills a field, right-aligned, with no terminator. A real starts with at least one blank,
// and number_scan_real gets every bit of it back.
void number_put_integer(char *field, int width, unsigned value);
void number_put_real(char field[NUMBER_REAL_WIDTH], double value);

#endif
