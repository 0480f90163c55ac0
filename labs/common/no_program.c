// ./labNN for a lab that has no program of its own.
#include <stdio.h>

#include "lab.h"

int main(void) {
    printf("Your code compiles. This lab has no program of its own.\n");
    printf("To run your code: make check LAB=%s\n", lab_number);
    lab_print_next_point();
    return 0;
}
