// MWC64X with halves of 14 bits in place of 32, so that its flaw shows in 10^7 samples and not
// 10^12. It runs on the host. The handout's experiment 3 says how to build it.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

// Like MWC_A, A lies about the square root of BASE below BASE, and gives a long period.
enum { BASE = 1 << 14, A = 16266, SAMPLES = 10000000, SEEDS = 12 };

// The state is c * BASE + x. Returns a number between 0 and 1.
static double next(uint32_t *state) {
    uint32_t x = *state % BASE, c = *state / BASE;
    *state = A * x + c;
    return ((x ^ c) + 0.5) / BASE;
}

static double error_of_pi(uint32_t *x_state, uint32_t *y_state) {
    int hits = 0;
    for (int i = 0; i < SAMPLES; i++) {
        double x = next(x_state);
        double y = next(y_state);
        hits += x * x + y * y <= 1;
    }
    return 4.0 * hits / SAMPLES - M_PI;
}

int main(void) {
    double p = M_PI / 4, margin = 1.96 * 4 * sqrt(p * (1 - p) / SAMPLES);
    int one_missed = 0, two_missed = 0;
    printf("The error of pi, where x and y come from\n");
    printf("%4s %16s %16s\n", "seed", "one generator", "two generators");
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        uint32_t a = seed * 1000003, b = seed * 7000003;
        double one = error_of_pi(&a, &a);
        double two = error_of_pi(&a, &b);
        printf("%4u %+16.5f %+16.5f\n", seed, one, two);
        one_missed += fabs(one) > margin;
        two_missed += fabs(two) > margin;
    }
    printf("Beyond the margin of %.5f: %d with one generator, %d with two\n", margin, one_missed,
           two_missed);
    return 0;
}
