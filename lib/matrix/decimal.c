// Both directions multiply by the leading 128 bits of a power of ten. The product is too small
// by less than 2 in its last place, so it rounds as the true one does unless it lies that close
// below a halfway point. Those cases go to the C library.
#include "decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

enum { MIN_POWER = -342, MAX_POWER = 340, LIMBS = 16 };
enum { FRACTION_BITS = 52, MIN_EXPONENT = -1074, MAX_EXPONENT = 971 }; // of a double's last bit

// The number bits * 2^exponent.
struct binary {
    uint128 bits;
    int exponent;
};

// One table for each thread needs no lock; filling it takes microseconds.
static _Thread_local struct binary powers_of_ten[MAX_POWER - MIN_POWER + 1];

// The leading 128 bits of a long number (least significant limb first) times 2^exponent.
static struct binary leading_bits(const uint64_t *limbs, int exponent) {
    int top = LIMBS - 1;
    while (top > 2 && limbs[top] == 0)
        top--;
    int zeros = __builtin_clzll(limbs[top]);
    uint128 bits = ((uint128)limbs[top] << 64 | limbs[top - 1]) << zeros;
    bits |= (uint128)limbs[top - 2] << zeros >> 64;
    return (struct binary){bits, exponent + 64 * (top - 1) - zeros};
}

// As 10^n is 5^n * 2^n, only the fives need long arithmetic.
static void fill_powers_of_ten(void) {
    uint64_t rising[LIMBS] = {[2] = 1};
    for (int n = 0; n <= MAX_POWER; n++) {
        powers_of_ten[n - MIN_POWER] = leading_bits(rising, n - 2 * 64);
        uint128 carry = 0;
        for (int i = 0; i < LIMBS; i++) {
            carry += (uint128)rising[i] * 5;
            rising[i] = (uint64_t)carry;
            carry >>= 64;
        }
    }
    uint64_t falling[LIMBS] = {[LIMBS - 1] = 1};
    for (int n = -1; n >= MIN_POWER; n--) {
        uint128 rest = 0;
        for (int i = LIMBS - 1; i >= 0; i--) {
            rest = rest << 64 | falling[i];
            falling[i] = (uint64_t)(rest / 5);
            rest %= 5;
        }
        powers_of_ten[n - MIN_POWER] = leading_bits(falling, n - (LIMBS - 1) * 64);
    }
}

// factor * 10^power for a factor above 0, with bit 127 or 126 as the highest one set.
static inline struct binary times_power_of_ten(uint64_t factor, int power) {
    if (powers_of_ten[0].bits == 0)
        fill_powers_of_ten();
    struct binary ten = powers_of_ten[power - MIN_POWER];
    int zeros = __builtin_clzll(factor);
    uint128 wide = factor << zeros;
    uint128 bits = wide * (uint64_t)(ten.bits >> 64) + (wide * (uint64_t)ten.bits >> 64);
    return (struct binary){bits, ten.exponent + 64 - zeros};
}

// Rounds away the last `count` bits (65 to 127) of a product, unless that is too close to call.
static inline bool round_off(uint128 bits, int count, uint64_t *rounded) {
    uint128 half = (uint128)1 << (count - 1);
    uint128 rest = bits & (2 * half - 1);
    *rounded = (uint64_t)(bits >> count) + (rest > half);
    return rest != half && rest != half - 1;
}

bool decimal_to_double(struct decimal number, double *value) {
    *value = 0;
    if (number.digits == 0 || number.exponent < MIN_POWER)
        return true;
    *value = INFINITY;
    if (number.exponent > MAX_POWER)
        return true;

    struct binary product = times_power_of_ten(number.digits, number.exponent);
    int dropped = 126 + (int)(product.bits >> 127) - FRACTION_BITS;
    if (product.exponent + dropped > MAX_EXPONENT)
        return true;
    if (product.exponent + dropped < MIN_EXPONENT)
        dropped = MIN_EXPONENT - product.exponent; // a subnormal keeps fewer bits
    uint64_t bits = 0;
    if (dropped > 127 || !round_off(product.bits, dropped, &bits))
        return false;
    // The leading 1, and a carry out of the rounding, add themselves to the exponent's field.
    bits += (uint64_t)(product.exponent + dropped - MIN_EXPONENT) << FRACTION_BITS;
    memcpy(value, &bits, sizeof bits);
    return true;
}

static struct decimal ask_printf(double value) {
    char text[40];
    snprintf(text, sizeof text, "%.16e", value);
    struct decimal number = {0, 0};
    const char *c = text;
    for (; *c != 'e'; c++)
        if (*c >= '0' && *c <= '9')
            number.digits = 10 * number.digits + (uint64_t)(*c - '0');
    number.exponent = (int)strtol(c + 1, NULL, 10) - 16;
    return number;
}

struct decimal decimal_from_double(double value) {
    const uint64_t leading_one = UINT64_C(1) << FRACTION_BITS;
    const uint64_t eighteen_digits = UINT64_C(100000000000000000);
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int exponent = MIN_EXPONENT;
    if (bits >= leading_one) {
        exponent += (int)(bits >> FRACTION_BITS) - 1;
        bits = leading_one | (bits & (leading_one - 1));
    }

    // 78913 / 2^18 is log10(2), so the first try yields 17 digits or one more.
    int log2 = exponent + 63 - __builtin_clzll(bits);
    for (struct decimal number = {0, (log2 * 78913 >> 18) - 16};; number.exponent++) {
        struct binary product = times_power_of_ten(bits, -number.exponent);
        if (!round_off(product.bits, -(product.exponent + exponent), &number.digits))
            return ask_printf(value);
        if (number.digits < eighteen_digits)
            return number;
    }
}
