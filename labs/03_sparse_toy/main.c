// Lab 03's driver: reads a matrix, maps its values on the device, reports, and writes it.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lab.h"
#include "options.h"
#include "points.h"

struct times {
    double to_device, streams, kernels, to_host;
};

// The student's operation once it is written; until then, what the driver can do by itself.
static struct job choose_job(const struct value_type *type, int repeats) {
    int point = type == &type_int ? POINT_OPERATE_INT : POINT_OPERATE;
    if (lab_is_written(point))
        return (struct job){repeats, JOB_YOURS};
    if (strcmp(bridge_chosen_op.name, "none") == 0)
        return (struct job){0, JOB_CLASSIC};
    if (strcmp(bridge_chosen_op.name, "toy") != 0 || type != &type_float)
        lab_fail(EXIT_FAILURE, "TYPE=%s OP=%s needs POINT %d, which is not written yet", type->name,
                 bridge_chosen_op.name, point);
    return (struct job){repeats, JOB_CLASSIC};
}

static struct times map_matrix(struct matrix *m, const struct value_type *type, enum method method,
                               struct job job) {
    size_t bytes = m->entries * type->size;
    void *values = values_convert(type, m->values, m->entries);

    double began = lab_device_seconds();
    void *device_values = device_copy_of(values, bytes);
    double copied = lab_device_seconds();
    method_start(method, type, device_values, m, job);
    device_wait();
    double mapped = lab_device_seconds();
    device_take_back(values, device_values, bytes);
    double ended = lab_device_seconds();

    values_widen(type, values, m->values, m->entries);
    free(values);
    return (struct times){.to_device = copied - began,
                          .streams = stream_seconds(),
                          .kernels = mapped - copied - stream_seconds(),
                          .to_host = ended - mapped};
}

static void print_matrix(const struct matrix *m) {
    const char *symmetry[] = {"", " (one triangle, symmetric)", " (one triangle, skew)"};
    printf("Matrix: %d x %d, %d stored values%s\n", m->rows, m->cols, m->entries,
           symmetry[m->symmetry]);
}

static void print_columns(const struct matrix *m) {
    printf("%10s %10s %10s %10s\n", "column", "values", "blocks", "threads");
    for (int c = 0; c < m->cols; c++) {
        int length = m->col_start[c + 1] - m->col_start[c];
        struct shape shape = length > 0 ? classic_shape(length) : (struct shape){0, 0};
        printf("%10d %10d %10d %10d\n", c, length, shape.blocks, shape.threads);
    }
}

static void print_times(struct times times) {
    device_print_times_heading();
    printf("  to the device    %.4f ms\n", 1e3 * times.to_device);
    printf("  stream creation  %.4f ms\n", 1e3 * times.streams);
    printf("  kernels          %.4f ms\n", 1e3 * times.kernels);
    printf("  back to the host %.4f ms\n", 1e3 * times.to_host);
}

static void print_rates(int repeats, int count, size_t value_bytes, struct times times) {
    if (!lab_is_written(POINT_MEASURE)) {
        printf("FLOP/byte and GFLOP/s: shown once POINT %d is written\n", POINT_MEASURE);
        return;
    }
    int op = bridge_chosen_op.code;
    struct rates alone = bridge_measure(op, repeats, count, value_bytes, times.kernels);
    struct rates all =
        bridge_measure(op, repeats, count, value_bytes, times.kernels + times.streams);
    printf("Work: %.0f flops, %.4g FLOP/byte\n", alone.flops, alone.flops_per_byte);
    printf("GFLOP/s%s: %.5g in kernels, %.5g with stream creation\n", device_rates_label(),
           alone.gflops_per_second, all.gflops_per_second);
}

static void print_result(const struct matrix *m) {
    int zeros = 0, infinities = 0, nans = 0;
    for (int i = 0; i < m->entries; i++) {
        zeros += m->values[i] == 0;
        infinities += isinf(m->values[i]) != 0;
        nans += isnan(m->values[i]) != 0;
    }
    printf("Result: %d values are 0, %d inf, %d NaN and %d other\n", zeros, infinities, nans,
           m->entries - zeros - infinities - nans);
}

// The transpose times a vector of ones.
static void print_column_sums(const struct matrix *m, enum method method) {
    float *x = lab_allocate(m->rows, sizeof *x);
    float *y = lab_allocate(m->cols, sizeof *y);
    for (int r = 0; r < m->rows; r++)
        x[r] = 1;
    multiply_transposed(y, m, x, method == METHOD_LADDER);
    printf("Column sums:\n");
    for (int c = 0; c < m->cols; c++)
        printf("%10d %.9g\n", c, y[c]);
    free(y);
    free(x);
}

int main(int argc, char **argv) {
    (void)argc;
    struct options options = parse_options(argv);
    const struct value_type *type = chosen_type();
    struct job job = choose_job(type, options.repeats);
    device_find(argv, 1);
    if (lab_is_sampled() && (options.out || options.product))
        lab_fail(EXIT_USAGE, "--sample gives only times, so it needs --no-write, and no --product");

    struct matrix m;
    struct matrix_error error;
    if (options.out && !matrix_can_write(options.out, &error))
        lab_fail(EXIT_FAILURE, "%s", error.message);
    if (!matrix_read(options.in, &m, &error))
        lab_fail(EXIT_FAILURE, "%s", error.message);
    device_select(options.device);

    device_print(options.device);
    print_matrix(&m);
    printf("Operation: %s on %s, %d times\n", bridge_chosen_op.name, type->name, options.repeats);
    printf("Method: %s (%s)\n", methods[options.method].name, methods[options.method].about);
    if (options.list_columns)
        print_columns(&m);
    fflush(stdout);

    struct times times = map_matrix(&m, type, options.method, job);
    device_print_counts();
    print_times(times);
    if (m.entries > 0)
        print_rates(options.repeats, m.entries, type->size, times);
    if (!lab_is_sampled())
        print_result(&m);
    if (options.product)
        print_column_sums(&m, options.method);

    if (options.key)
        snprintf(m.key, sizeof m.key, "%s", options.key);
    if (options.out) {
        fflush(stdout);
        if (!matrix_write(options.out, &m, &error))
            lab_fail(EXIT_FAILURE, "%s", error.message);
        printf("Wrote %s\n", options.out);
    }
    matrix_free(&m);
    lab_print_next_point();
    return EXIT_SUCCESS;
}
