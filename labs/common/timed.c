#include "timed.h"

#include <stdlib.h>

#include "check.h"
#include "lab.h"

enum { MOST_RUNS = 21, LEAST_RUNS = 3 };

bool timed_case(const char *about) {
    return check_asked_for("timed") && check_case("timed", "%s", about);
}

static int by_size(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double timed_seconds(void (*run)(void *context), void *context) {
    run(context);
    double times[MOST_RUNS], total = 0;
    int runs = 0;
    int most_runs = lab_is_modelled() ? 1 : MOST_RUNS; // the model has no noise
    while (runs < most_runs && (runs < LEAST_RUNS || total < 0.5)) {
        double began = lab_device_seconds();
        run(context);
        times[runs] = lab_device_seconds() - began;
        total += times[runs++];
    }
    qsort(times, runs, sizeof *times, by_size);
    return times[runs / 2];
}

void timed_result(double seconds, double limit, bool right) {
    int is_right = right;
    check_output("seconds", CHECK_DOUBLE, &seconds, 1);
    check_output("limit", CHECK_DOUBLE, &limit, 1);
    check_output("right", CHECK_INT, &is_right, 1);
}
