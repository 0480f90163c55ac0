#include "check.h"
#include "lab.h"

double half(double x), quarter(double x), twice(double x);

static void try_one(const char *name, double sign, double (*function)(double)) {
    if (!check_case(name, "a %s number", name))
        return;
    double x = sign * check_random(1, 2);
    check_input("x", CHECK_DOUBLE, &x, 1);
    double y = function(x);
    check_output("y", CHECK_DOUBLE, &y, 1);
}

static void run_cases(int point) {
    double (*const functions[])(double) = {half, quarter, twice};
    try_one("positive", 1, functions[point - 1]);
    try_one("negative", -1, functions[point - 1]);
}

int main(int argc, char **argv) {
    check_if_asked(argc, argv, run_cases);
    lab_print_next_point();
    return 0;
}
