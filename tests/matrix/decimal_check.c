// Holds the library's decimal conversions to the C library's on seeded numbers.
// Usage: decimal_check ROUNDS. Prints each disagreement, then how many checks were made.
#include "matrix/number.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long checks, failures;

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void expect(bool ok, const char *what, const char *text) {
    checks++;
    if (!ok && failures++ < 20)
        printf("%s: %s\n", what, text);
}

static void check_reads_as(const char *text, double expected) {
    double value = 0;
    bool ok = number_is_real(text_trim((struct text){text, (int)strlen(text)}), &value);
    expect(ok && bits_of(value) == bits_of(expected), "misread", text);
}

static void check_read(const char *text) {
    check_reads_as(text, strtod(text, NULL));
}

static void check_write(double value) {
    char ours[NUMBER_REAL_WIDTH + 1] = {0};
    char theirs[64];
    number_put_real(ours, value);
    snprintf(theirs, sizeof theirs, "%25.16E", value);
    expect(!isfinite(value) || strcmp(ours, theirs) == 0, "miswritten", theirs);
    check_reads_as(ours, value);
}

static void check_with_neighbours(double value) {
    check_write(value);
    check_write(nextafter(value, 0));
    check_write(nextafter(value, INFINITY));
}

// The point halfway to the next double is the hardest to round, whole or cut short.
static void check_halfway(double value, int digits) {
    char text[900];
    snprintf(text, sizeof text, "%.*Le", digits, ((long double)value + nextafter(value, 0)) / 2);
    check_read(text);
}

int main(int argc, char **argv) {
    char text[64];
    for (int power = -1074; power <= 1023; power++) {
        check_with_neighbours(ldexp(1, power));
        check_halfway(ldexp(1, power), 800);
    }
    for (int power = -350; power <= 350; power++) {
        snprintf(text, sizeof text, "1e%d", power);
        check_read(text);
        check_with_neighbours(strtod(text, NULL));
    }
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--) {
        uint64_t bits = random_bits();
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        check_write(value);
        check_write(ldexp((double)(bits >> 12), -1074 - (int)(bits % 52))); // subnormal
        check_write(ldexp((double)(bits >> 40), (int)(bits % 64) - 48));    // a float: many ties
        check_halfway(value, (int)(random_bits() % 30));
        check_halfway(ldexp((double)(bits >> 11), (int)(bits % 14) - 3), 19); // exact ties
        snprintf(text, sizeof text, "%llue%d", (unsigned long long)(bits >> random_bits() % 64),
                 (int)(random_bits() % 700) - 360);
        check_read(text);
    }
    printf("%ld checks\n", checks);
    return failures > 0;
}
