// Times one read and two writes of a matrix, for matrix_io.py.
// Usage: matrix_io IN OUT, where OUT does not exist yet.
// Prints the seconds to read, to write OUT and to replace it, then peak and matrix bytes.
#define _POSIX_C_SOURCE 200809L
#include "../lib/matrix/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// getrusage would also count the memory of the Python process from which this one was forked.
static long peak_bytes(void) {
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return -1;
    long peak = -1;
    char line[256];
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = 1024 * strtol(line + 6, NULL, 10);
    fclose(status);
    return peak;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: matrix_io IN OUT\n");
        return 2;
    }
    struct matrix m;
    struct matrix_error error;
    double start = now();
    bool ok = matrix_read(argv[1], &m, &error);
    double read = now();
    ok = ok && matrix_write(argv[2], &m, &error);
    double written = now();
    ok = ok && matrix_write(argv[2], &m, &error);
    double replaced = now();
    if (ok)
        printf("%f %f %f %ld %zu\n", read - start, written - read, replaced - written, peak_bytes(),
               (m.cols + 1) * sizeof(int) + m.entries * (sizeof(int) + sizeof(double)));
    else
        fprintf(stderr, "%s\n", error.message);
    matrix_free(&m);
    return ok ? 0 : 1;
}
