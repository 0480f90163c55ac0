// The three kernels, which are launched from here and not by POINT 4.
#include <stdio.h>

#include "../methods.h"
#include "../points.h"
#include "cases.h"
#include "timed.h"

static const struct kernel_case {
    const char *name;
    int point;
    int width, height, rows, steps;
    bool first_group_only; // shows which work-item computes which cell
    struct extent group;
} kernel_case_list[] = {
    {"whole-groups", POINT_CELLS, 32, 8, 8, 1, false, {16, 4}},
    {"one-cell", POINT_CELLS, 1, 1, 1, 1, false, {16, 4}},
    {"odd-sizes", POINT_CELLS, 33, 31, 17, 1, false, {16, 4}},
    {"all-rows", POINT_CELLS, 31, 5, 5, 1, false, {5, 3}},
    {"first-group", POINT_CELLS, 33, 9, 9, 1, true, {16, 4}},

    {"whole-strips", POINT_STRIPS, 32, 32, 32, 1, false, {16, 4}},
    {"one-cell", POINT_STRIPS, 1, 1, 1, 1, false, {16, 4}},
    {"odd-sizes", POINT_STRIPS, 33, 31, 17, 1, false, {16, 4}},
    {"two-left", POINT_STRIPS, 7, 6, 6, 1, false, {16, 4}},
    {"three-left", POINT_STRIPS, 31, 19, 19, 1, false, {5, 3}},
    {"first-group", POINT_STRIPS, 19, 21, 21, 1, true, {16, 4}},

    {"one-step", POINT_TILES, 7, 5, 5, 1, false, {32, 4}},
    {"one-cell", POINT_TILES, 1, 1, 1, 2, false, {16, 4}},
    {"four-steps", POINT_TILES, 37, 7, 1, 4, false, {16, 4}},
    {"three-steps", POINT_TILES, 5, 35, 33, 3, false, {5, 3}},
    {"whole-tile", POINT_TILES, 32, 37, 32, 4, false, {32, 4}},
    {"first-group", POINT_TILES, 37, 37, 37, 1, true, {16, 4}},
};

static const char *kernel_name(int point) {
    int method = point == POINT_CELLS    ? METHOD_CELLS
                 : point == POINT_STRIPS ? METHOD_STRIPS
                                         : METHOD_TILES;
    return methods[method].kernel;
}

// The cells that one work-group computes.
static struct extent cells_of_group(int point, struct extent group) {
    if (point == POINT_TILES)
        return (struct extent){TILE, TILE};
    return (struct extent){group.across, group.down * (point == POINT_STRIPS ? STRIP : 1)};
}

static void enqueue(const struct kernel_case *c, cl_kernel kernel, cl_mem in, cl_mem out,
                    struct grid grid) {
    struct extent group = kernel_group(case_device(), kernel, c->group);
    struct extent cells = cells_of_group(c->point, group), area = {grid.width, c->rows};
    if (c->first_group_only) // on a device with smaller groups, several stand in for it
        area = cells_of_group(c->point, c->group);
    struct extent groups = {parts_to_cover(area.across, cells.across),
                            parts_to_cover(area.down, cells.down)};
    kernel_set_field(kernel, in, out, grid, c->rows);
    if (c->point == POINT_TILES)
        kernel_set_steps(kernel, grid, c->steps);
    kernel_enqueue(case_device(), kernel, groups, group);
}

static void kernel_case(const struct kernel_case *c, cl_kernel kernel) {
    struct grid grid = case_grid(c->width, c->height, c->width == 1);
    float *in = random_field("in", grid), *out = constant_field("out", grid, UNTOUCHED);
    fill_rows(in, grid, c->rows + c->steps + 1, grid.height, NAN); // the CPU's, below the halo
    struct extent cells = {grid.width, c->rows};
    if (c->first_group_only)
        cells = cells_of_group(c->point, c->group);
    send_grid(grid);
    check_input("rows", CHECK_INT, (int[]){1, cells.down}, 2);
    input_int("columns", cells.across);
    input_int("steps", c->steps);
    check_input("in", CHECK_FLOAT, in, field_floats(grid));

    cl_mem from = upload(in, grid, CL_MEM_READ_ONLY), to = upload(out, grid, CL_MEM_READ_WRITE);
    enqueue(c, kernel, from, to, grid);
    download(to, out, grid);
    printf("counted case %s\n", c->name); // follows Oclgrind's counts: see grader/run/oclgrind.py
    fflush(stdout);
    CL_CHECK(clReleaseMemObject(from));
    check_output("out", CHECK_FLOAT, out, field_floats(grid));
    arrays_release();
}

void kernel_cases(int point) {
    cl_kernel kernel = kernel_build(case_device(), kernel_source, kernel_name(point));
    for (int i = 0; i < LENGTH(kernel_case_list); i++) {
        const struct kernel_case *c = &kernel_case_list[i];
        if (c->point == point &&
            check_case(c->name, "%d step%s of rows 1 to %d of %d x %d cells, %s of %zu x %zu",
                       c->steps, c->steps == 1 ? "" : "s", c->rows, c->width, c->height,
                       c->first_group_only ? "with only the first work-group" : "in work-groups",
                       c->group.across, c->group.down))
            kernel_case(c, kernel);
    }
    CL_CHECK(clReleaseKernel(kernel));
}

enum { TIMED_SIDE = 8192, BAND = 256 };

struct timed_pass {
    struct kernel_case shape;
    cl_kernel kernel;
    cl_mem in, out;
    struct grid grid;
};

static void run_pass(void *context) {
    const struct timed_pass *pass = context;
    enqueue(&pass->shape, pass->kernel, pass->in, pass->out, pass->grid);
    CL_CHECK(clFinish(case_device()->queue));
}

static void run_copy(void *context) {
    const struct timed_pass *pass = context;
    CL_CHECK(clEnqueueCopyBuffer(case_device()->queue, pass->in, pass->out, 0, 0,
                                 field_bytes(pass->grid), 0, NULL, NULL));
    CL_CHECK(clFinish(case_device()->queue));
}

// Not by upload, after which a driver may keep a copy in host memory.
static cl_mem large_buffer(const float *field, struct grid grid) {
    cl_mem buffer = device_field(case_device(), grid);
    CL_CHECK(clEnqueueWriteBuffer(case_device()->queue, buffer, CL_TRUE, 0, field_bytes(grid),
                                  field, 0, NULL, NULL));
    return buffer;
}

// Checks BAND rows from row `first` on. A band at a time keeps within the grader's memory limit.
static bool band_is_right(const struct timed_pass *pass, const float *start, int first) {
    int steps = pass->shape.steps, top = max_int(0, first - steps);
    struct grid grid = pass->grid;
    grid.height = min_int(first + BAND - 1 + steps, grid.height + 1) - top - 1;
    float *fields[2];
    for (int i = 0; i < 2; i++)
        fields[i] = memcpy(field_allocate(grid), start + top * grid.pitch, field_bytes(grid));
    for (int step = 1; step <= steps; step++)
        serial_sweep(fields[(step - 1) % 2], fields[step % 2], grid, 1, grid.height);

    float *want = fields[steps % 2] + (first - top) * grid.pitch, *got = fields[1 - steps % 2];
    size_t row_bytes = grid.pitch * sizeof(float);
    CL_CHECK(clEnqueueReadBuffer(case_device()->queue, pass->out, CL_TRUE, first * row_bytes,
                                 BAND * row_bytes, got, 0, NULL, NULL));
    bool right = true;
    for (int i = 0; i < BAND * grid.pitch; i++)
        right = right && fabsf(got[i] - want[i]) <= 1e-5f * want[i];
    free(fields[0]);
    free(fields[1]);
    return right;
}

void timed_kernel_case(int point) {
    bool tiles = point == POINT_TILES;
    if (!timed_case(tiles ? "4 steps of 8192 x 8192 cells" : "a step of 8192 x 8192 cells"))
        return;
    struct grid grid = make_grid(TIMED_SIDE, TIMED_SIDE, true);
    float *start = field_allocate(grid);
    field_fill(start, grid, true, 1);
    struct timed_pass pass = {
        .shape = {.point = point,
                  .rows = grid.height,
                  .steps = tiles ? MOST_STEPS : 1,
                  .group = {tiles ? TILE : 16, 4}},
        .kernel = kernel_build(case_device(), kernel_source, kernel_name(point)),
        .in = large_buffer(start, grid),
        .out = large_buffer(start, grid),
        .grid = grid,
    };
    double limit = timed_seconds(run_copy, &pass), seconds = timed_seconds(run_pass, &pass);
    bool right = true;
    for (int first = 1; first <= grid.height; first += BAND)
        right = right && band_is_right(&pass, start, first);
    timed_result(seconds, limit, right);
    free(start);
}
