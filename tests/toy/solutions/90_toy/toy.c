#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "point.h"

// POINT 1 (1 mark): halve x.
double half(double x) {
    // BEGIN SOLUTION 1
    return x / 2;
    // END SOLUTION
}

// POINT 2 (2 marks): quarter x.
double quarter(double x) {
    // BEGIN SOLUTION 2
    return half(half(x));
    // END SOLUTION
}

// POINT 3 (4 marks): double x.
double twice(double x) {
    // BEGIN SOLUTION 3
    return x + x;
    // END SOLUTION
}
