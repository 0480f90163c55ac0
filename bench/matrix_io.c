// Times one read and two writes of a matrix, for matrix_io.py.
// Usage: matrix_io IN OUT, where OUT does not exist yet.
// Prints the CPU seconds to read and to write OUT, the elapsed seconds to replace it, and then peak
// and matrix bytes.
#define _POSIX_C_SOURCE 200809L
#include "../lib/matrix/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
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
    double start = now(CLOCK_PROCESS_CPUTIME_ID);
    bool ok = matrix_read(argv[1], &m, &error);
    double read = now(CLOCK_PROCESS_CPUTIME_ID);
    ok = ok && matrix_write(argv[2], &m, &error);
    double written = now(CLOCK_PROCESS_CPUTIME_ID);
    double replacing = now(CLOCK_MONOTONIC);
    ok = ok && matrix_write(argv[2], &m, &error);
    double replaced = now(CLOCK_MONOTONIC);
    if (ok)
        printf("%f %f %f %ld %zu\n", read - start, written - read, replaced - replacing,
               peak_bytes(),
               (m.cols + 1) * sizeof(int) + m.entries * (sizeof(int) + sizeof(double)));
    else
        fprintf(stderr, "%s\n", error.message);
    matrix_free(&m);
    return ok ? 0 : 1;
}
