// Lab 01's driver: shows the device, then runs each of the student's functions that is written.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bridge.h"
#include "lab.h"
#include "points.h"

#define USAGE "./lab01 [A B] [options]"

enum { VALUES = 100003, ROWS = 300, COLS = 500 };

struct options {
    int a, b, device;
    bool bad_launch, bad_pointer;
};

static void print_help(void) {
    printf("Shows the device's limits, has one GPU thread add the ints A and B (2 and 7 by\n"
           "default), and tries each of the other POINTs that is written.\n\n"
           "  --device N     the CUDA device; 0 by default\n"
           "  --bad-launch   only launch too large a block, and show what POINT 4 returns\n"
           "  --bad-pointer  the same for a kernel that writes to address 0\n" DEVICE_HELP);
}

static struct options parse_options(char **argv) {
    struct options options = {0};
    const char *words[2] = {"2", "7"}, *device = "0";
    const struct lab_option known[] = {
        {.name = "--device", .value = &device},
        {.name = "--bad-launch", .flag = &options.bad_launch},
        {.name = "--bad-pointer", .flag = &options.bad_pointer},
        {0},
    };
    int count =
        lab_parse_arguments(argv, &(struct lab_command){USAGE, print_help, known, 0, 2}, words);
    if (count == 1)
        lab_fail(EXIT_USAGE, "give both A and B, or neither; usage: " USAGE);
    options.a = lab_parse_integer("A", words[0], INT_MIN, INT_MAX);
    options.b = lab_parse_integer("B", words[1], INT_MIN, INT_MAX);
    options.device = lab_parse_integer("--device", device, 0, INT_MAX);
    long long sum = (long long)options.a + options.b;
    if (sum < INT_MIN || sum > INT_MAX)
        lab_fail(EXIT_USAGE, "A + B is %lld, which overflows an int", sum);
    if ((options.bad_launch || options.bad_pointer) && !lab_is_written(POINT_FINISH_LAUNCH))
        lab_fail(EXIT_USAGE, "this option needs POINT %d, which is not written yet",
                 POINT_FINISH_LAUNCH);
    return options;
}

static void print_limits(const struct cudaDeviceProp *limits) {
    const int *block = limits->maxThreadsDim, *grid = limits->maxGridSize;
    printf("  multiprocessors    %d\n", limits->multiProcessorCount);
    printf("  global memory      %zu MiB\n", limits->totalGlobalMem >> 20);
    printf("  shared memory      %zu KiB a block\n", limits->sharedMemPerBlock >> 10);
    printf("  warp size          %d threads\n", limits->warpSize);
    printf("  threads in a block %d at most\n", limits->maxThreadsPerBlock);
    printf("  largest block      %d x %d x %d\n", block[0], block[1], block[2]);
    printf("  largest grid       %d x %d x %d\n\n", grid[0], grid[1], grid[2]);
}

static void require(bool right, int point) {
    if (!right)
        lab_fail(EXIT_FAILURE, "that is wrong; run: make check LAB=%s POINT=%d", lab_number, point);
}

static void show_sum(int a, int b) {
    if (!lab_can_show("The GPU's line", (int[]){POINT_ADD, 0}))
        return;
    if (lab_is_written(POINT_RUN_ON_DEVICE)) {
        int sum = bridge_run_on_device(bridge_add, a, b);
        device_wait();
        printf("[CPU] %d + %d = %d\n", a, b, sum);
        require(sum == a + b, POINT_RUN_ON_DEVICE);
        return;
    }
    int *sum = device_allocate(sizeof *sum);
    bridge_launch(bridge_add, 1, a, b, sum);
    device_wait();
    CUDA_CHECK(cudaFree(sum));
    lab_can_show("The CPU's line", (int[]){POINT_RUN_ON_DEVICE, 0});
}

static void show_fits(const struct cudaDeviceProp *limits) {
    if (!lab_can_show("Launches that fit", (int[]){POINT_LAUNCH_FITS, 0}))
        return;
    for (unsigned height = 32; height <= 33; height++) {
        bool fits = bridge_launch_fits(limits, (dim3){1, 1, 1}, (dim3){32, height, 1});
        printf("A block of 32 x %u threads %s\n", height, fits ? "fits" : "does not fit");
        require(fits == (32 * (int)height <= limits->maxThreadsPerBlock), POINT_LAUNCH_FITS);
    }
}

static cudaError_t show_launch(int threads, bool null_pointer) {
    int *result = null_pointer ? NULL : device_allocate(sizeof *result);
    fflush(stdout);
    bridge_launch(bridge_subtract, threads, 0, 0, result);
    cudaError_t status = bridge_finish_launch();
    printf("A launch of %d thread%s%s: %s\n", threads, threads == 1 ? "" : "s",
           null_pointer ? " that writes to address 0" : "", cudaGetErrorName(status));
    cudaFree(result); // unchecked: once a kernel has failed, so does every call
    return status;
}

// 0, 1, 2, ...: small whole numbers, on which float arithmetic is exact.
static float *counting(int n) {
    float *values = lab_allocate(n, sizeof *values);
    for (int i = 0; i < n; i++)
        values[i] = (float)i;
    return values;
}

// Value i must be factor * i, plus i % cols if there are columns. Frees the values.
static void report(const char *what, int point, float *values, int n, int factor, int cols) {
    int right = 0;
    for (int i = 0; i < n; i++)
        right += values[i] == (float)(factor * i + (cols ? i % cols : 0));
    free(values);
    printf("%s: %d of %d values are right\n", what, right, n);
    require(right == n, point);
}

static void show_vectors(void) {
    if (!lab_can_show("Vector add", (int[]){POINT_ADD_VECTORS, POINT_ADD_ARRAYS, 0}))
        return;
    float *a = counting(VALUES), *c = lab_allocate(VALUES, sizeof *c);
    bridge_add_arrays(c, a, a, VALUES);
    device_wait();
    free(a);
    report("Vector add", POINT_ADD_ARRAYS, c, VALUES, 2, 0);
}

static void show_scale(int blocks) {
    if (!lab_can_show("Grid-stride loop", (int[]){POINT_SCALE, 0}))
        return;
    float *values = counting(VALUES), *on_device = device_copy_of(values, VALUES * sizeof *values);
    int *done_by = device_zeros(VALUES * sizeof *done_by), last;
    bridge_scale(blocks, 256, on_device, done_by, 3, VALUES);
    device_wait();
    CUDA_CHECK(cudaMemcpy(&last, done_by + VALUES - 1, sizeof last, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(done_by));
    device_take_back(values, on_device, VALUES * sizeof *values);
    report("Grid-stride loop", POINT_SCALE, values, VALUES, 3, 0);
    printf("  the last was done by thread %d of %d\n", last, blocks * 256);
}

static void show_matrix(void) {
    if (!lab_can_show("2-D kernel", (int[]){POINT_ADD_TO_ROWS, 0}))
        return;
    float *values = counting(ROWS * COLS);
    float *matrix = device_copy_of(values, ROWS * COLS * sizeof *values);
    float *offsets = device_copy_of(values, COLS * sizeof *values);
    bridge_add_to_rows(32, 8, matrix, offsets, ROWS, COLS);
    device_wait();
    CUDA_CHECK(cudaFree(offsets));
    device_take_back(values, matrix, ROWS * COLS * sizeof *values);
    report("2-D kernel", POINT_ADD_TO_ROWS, values, ROWS * COLS, 1, COLS);
}

int main(int argc, char **argv) {
    (void)argc;
    struct options options = parse_options(argv);
    device_find(argv, 1);
    device_select(options.device);

    struct cudaDeviceProp limits;
    CUDA_CHECK(cudaGetDeviceProperties(&limits, options.device));
    device_print(options.device);
    print_limits(&limits);
    fflush(stdout);
    if (options.bad_launch || options.bad_pointer) {
        int threads = options.bad_launch ? limits.maxThreadsPerBlock + 1 : 1;
        require(show_launch(threads, !options.bad_launch) != cudaSuccess, POINT_FINISH_LAUNCH);
        lab_fail(EXIT_FAILURE, "the launch failed, as was asked for");
    }

    show_sum(options.a, options.b);
    printf("\n");
    show_fits(&limits);
    if (lab_can_show("A launch's status", (int[]){POINT_FINISH_LAUNCH, 0}))
        require(show_launch(1, false) == cudaSuccess, POINT_FINISH_LAUNCH);
    show_vectors();
    show_scale(limits.multiProcessorCount);
    show_matrix();
    device_print_counts();
    lab_print_next_point();
    return EXIT_SUCCESS;
}
