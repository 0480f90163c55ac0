#include "number.h"

#include "decimal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRACTION_MASK UINT64_C(0x000FFFFFFFFFFFFF)
#define INFINITY_BITS UINT64_C(0x7FF0000000000000)
#define PLAIN_NAN_FRACTION UINT64_C(0x0008000000000000)

enum { MAX_DIGITS = 19, HUGE_EXPONENT = 1000000 }; // 19 digits always fit 64 bits

static inline const char *scan_sign(const char *c, const char *end, bool *negative) {
    *negative = c < end && *c == '-';
    return c + (c < end && (*c == '-' || *c == '+'));
}

// Appends digits to *number, which may wrap around: the caller counts them.
static inline const char *scan_digits(const char *c, const char *end, uint64_t *number) {
    uint64_t sum = *number;
    for (; c < end && is_digit(*c); c++)
        sum = 10 * sum + (uint64_t)(*c - '0');
    *number = sum;
    return c;
}

// An exponent starts with a letter, a sign or both. Returns `c` itself if none starts there.
static const char *scan_exponent(const char *c, const char *end, int *exponent) {
    if (c == end)
        return c;
    char letter = upper_case(*c);
    bool negative = false;
    const char *digit =
        scan_sign(c + (letter == 'E' || letter == 'D' || letter == 'Q'), end, &negative);
    if (digit == end || !is_digit(*digit))
        return c;
    int size = 0;
    for (; digit < end && is_digit(*digit); digit++)
        if (size < HUGE_EXPONENT)
            size = 10 * size + (*digit - '0');
    *exponent = negative ? -size : size;
    return digit;
}

// Inf, Infinity, NaN, or NaN(0x...) with the bits of its fraction. Returns the length or 0.
static int scan_special(struct text t, double *value) {
    if (text_starts_with(t, "INF")) {
        *value = INFINITY;
        return text_starts_with(t, "INFINITY") ? 8 : 3;
    }
    if (!text_starts_with(t, "NAN"))
        return 0;
    const char *close = text_starts_with(t, "NAN(") ? memchr(t.start, ')', (size_t)t.length) : NULL;
    uint64_t fraction = 0;
    if (close && text_starts_with(t, "NAN(0X"))
        fraction = strtoull(t.start + 4, NULL, 16) & FRACTION_MASK;
    uint64_t bits = INFINITY_BITS | (fraction ? fraction : PLAIN_NAN_FRACTION);
    memcpy(value, &bits, sizeof bits);
    return close ? (int)(close + 1 - t.start) : 3;
}

// The digits of `mantissa`, without its point, times 10^exponent, however many they are.
static double convert_long(struct text mantissa, int exponent) {
    char text[NUMBER_MAX_LENGTH + 16];
    int count = 0;
    for (int i = 0; i < mantissa.length; i++)
        if (is_digit(mantissa.start[i]))
            text[count++] = mantissa.start[i];
    snprintf(text + count, sizeof text - (size_t)count, "e%d", exponent);
    return strtod(text, NULL); // no point, so the locale has no say
}

static int scan_magnitude(struct text t, struct implied implied, double *value) {
    const char *end = text_end(t);
    struct decimal number = {0, 0};
    const char *point = scan_digits(t.start, end, &number.digits);
    bool has_point = point < end && *point == '.';
    const char *c = has_point ? scan_digits(point + 1, end, &number.digits) : point;
    struct text mantissa = {t.start, (int)(c - t.start)};
    int digits = mantissa.length - has_point;
    if (digits == 0)
        return scan_special(t, value);
    if (digits > NUMBER_MAX_LENGTH)
        return 0;

    number.exponent = -implied.scale;
    const char *after = scan_exponent(c, end, &number.exponent);
    number.exponent -= has_point ? (int)(c - point - 1) : implied.decimals;
    if (digits > MAX_DIGITS || !decimal_to_double(number, value))
        *value = convert_long(mantissa, number.exponent);
    return (int)(after - t.start);
}

int number_scan_real(struct text t, struct implied implied, double *value) {
    bool negative = false;
    int sign = (int)(scan_sign(t.start, text_end(t), &negative) - t.start);
    int length = scan_magnitude(text_from(t, sign), implied, value);
    if (length == 0)
        return 0;
    *value = copysign(*value, 1 - 2 * negative); // without a branch: signs are unpredictable
    return sign + length;
}

int number_scan_integer(struct text t, double *value) {
    const int64_t cap = INT64_C(1) << 53;
    bool negative = false;
    const char *end = text_end(t);
    const char *first = scan_sign(t.start, end, &negative);
    const char *c = first;
    int64_t size = 0;
    for (; c < end && is_digit(*c); c++)
        size = size < cap / 10 ? 10 * size + (*c - '0') : cap;
    *value = (double)(negative ? -size : size);
    return c == first ? 0 : (int)(c - t.start);
}

bool number_is_real(struct text t, double *value) {
    return t.length > 0 && number_scan_real(t, (struct implied){0, 0}, value) == t.length;
}

bool number_is_integer(struct text t, double *value) {
    return t.length > 0 && number_scan_integer(t, value) == t.length;
}

int number_tail(struct text t) {
    const char *point = memchr(t.start, '.', (size_t)t.length);
    return point ? (int)(text_end(t) - point) : 0;
}

void number_put_integer(char *field, int width, unsigned value) {
    do {
        field[--width] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0 && width > 0);
    while (width > 0)
        field[--width] = ' ';
}

// Writes `count` digits, with leading zeros, that end just before `end`. Returns their start.
static inline char *put_digits(char *end, int count, unsigned value) {
    for (int i = 0; i < count; i++, value /= 10)
        *--end = (char)('0' + value % 10);
    return end;
}

static char *put_special(char *end, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t fraction = bits & FRACTION_MASK;
    char text[NUMBER_REAL_WIDTH];
    int length = fraction == 0 || fraction == PLAIN_NAN_FRACTION
                     ? snprintf(text, sizeof text, "%s", fraction ? "NaN" : "Inf")
                     : snprintf(text, sizeof text, "NaN(0x%" PRIx64 ")", fraction);
    return memcpy(end - length, text, (size_t)length);
}

static char *put_finite(char *end, double magnitude) {
    const uint64_t eight_digits = 100000000;
    struct decimal number = {0, -16};
    if (magnitude > 0)
        number = decimal_from_double(magnitude);
    int exponent = number.exponent + 16;
    char *c = put_digits(end, abs(exponent) < 100 ? 2 : 3, (unsigned)abs(exponent));
    *--c = exponent < 0 ? '-' : '+';
    *--c = 'E';
    c = put_digits(c, 8, (unsigned)(number.digits % eight_digits));
    c = put_digits(c, 8, (unsigned)(number.digits / eight_digits % eight_digits));
    *--c = '.';
    return put_digits(c, 1, (unsigned)(number.digits / eight_digits / eight_digits));
}

void number_put_real(char field[NUMBER_REAL_WIDTH], double value) {
    memset(field, ' ', NUMBER_REAL_WIDTH);
    char *end = field + NUMBER_REAL_WIDTH;
    char *start = isfinite(value) ? put_finite(end, fabs(value)) : put_special(end, value);
    start[-1] = signbit(value) ? '-' : ' ';
}
