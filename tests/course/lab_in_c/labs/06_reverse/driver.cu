#include <stdio.h>

#include "device.h"
#include "lab.h"
#include "reverse.cu" // the student's

static void try_blocks(const char *name, int blocks) {
    if (!check_case(name, "%d values", blocks * TILE))
        return;
    float in[3 * TILE];
    for (int i = 0; i < blocks * TILE; i++)
        in[i] = check_random(1, 2);
    float *values = (float *)device_input("in", CHECK_FLOAT, in, blocks * TILE);
    check_call();
    reverse<<<blocks, TILE>>>(values);
    check_return();
    device_wait();
    device_output("values", CHECK_FLOAT, values, blocks * TILE);
}

static void run_cases(int point) {
    try_blocks("one-block", 1);
    try_blocks("three-blocks", 3);
}

int main(int argc, char **argv) {
    check_if_asked(argc, argv, run_cases);
    device_find(argv, 1);
    device_print(0);
    float host[TILE] = {1};
    float *values = (float *)device_copy_of(host, sizeof host);
    reverse<<<1, TILE>>>(values);
    device_take_back(host, values, sizeof host);
    printf("The 1 went from the first place to the %s\n", host[TILE - 1] ? "last" : "wrong one");
    lab_print_next_point();
}
