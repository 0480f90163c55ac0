#include "field.h"

#include "lab.h"

// Rows start on the boundaries at which a GPU reads memory.
enum { ROW_ALIGNMENT = 32 };

struct grid make_grid(int width, int height, bool heat) {
    int pitch = (width + 2 + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    return (struct grid){width, height, pitch, heat ? 0.2f : 0.75f, heat ? 0.2f : 0.25f};
}

size_t field_floats(struct grid grid) {
    return (size_t)grid.pitch * (grid.height + 2);
}

size_t field_bytes(struct grid grid) {
    return field_floats(grid) * sizeof(float);
}

float *field_allocate(struct grid grid) {
    float *field = aligned_alloc(ROW_ALIGNMENT * sizeof(float), field_bytes(grid));
    if (!field)
        lab_fail(EXIT_FAILURE, "out of memory for a field of %zu bytes", field_bytes(grid));
    return field;
}

// From 0 up to 1. It is a hash of the cell's place, so threads can fill rows in any order.
static float random_cell(uint64_t seed, int x, int y) {
    uint64_t bits = seed * 0x9e3779b97f4a7c15u + ((uint64_t)y << 32 | x);
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93u;
    return (float)(bits >> 40) * 0x1p-24f;
}

void field_fill(float *field, struct grid grid, bool heat, uint64_t seed) {
    float top = heat ? 100 : 0x1p31f; // the classic program takes its values from rand()
#pragma omp parallel for
    for (int y = 0; y <= grid.height + 1; y++) {
        for (int x = 0; x < grid.pitch; x++) {
            bool inside = x >= 1 && x <= grid.width && y >= 1 && y <= grid.height;
            float value = top * random_cell(seed, x, y);
            if (heat && !inside)
                value = y == 0 ? top : 0;
            field[y * grid.pitch + x] = value;
        }
    }
}

void serial_sweep(const float *in, float *out, struct grid grid, int first, int last) {
    for (int y = first; y <= last; y++) {
        const float *row = in + y * grid.pitch, *up = row - grid.pitch, *down = row + grid.pitch;
        for (int x = 1; x <= grid.width; x++)
            out[y * grid.pitch + x] =
                grid.centre * row[x] + grid.side * (row[x - 1] + row[x + 1] + up[x] + down[x]);
    }
}

void field_forgive_flushes(float *got, const float *want, struct grid grid, int steps) {
    float lost = 6 * FLT_MIN * steps; // a step has 6 results for each cell
    for (int y = 1; y <= grid.height; y++)
        for (int i = y * grid.pitch + 1; i <= y * grid.pitch + grid.width; i++)
            if (fabsf(got[i] - want[i]) <= lost)
                got[i] = want[i];
}

int field_count_overflowed(const float *field, struct grid grid) {
    int count = 0;
#pragma omp parallel for reduction(+ : count)
    for (int y = 1; y <= grid.height; y++)
        for (int x = 1; x <= grid.width; x++)
            count += !isfinite(field[y * grid.pitch + x]);
    return count;
}
