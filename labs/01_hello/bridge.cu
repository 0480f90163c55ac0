// Compiles the student's file and hands it to the driver.
// Every name defined after the #include starts with "bridge", to keep clear of the student's.
#include "bridge.h"

#include "hello.cu"

__global__ void bridge_store_difference(int a, int b, int *result) {
    *result = a - b;
}

const int_kernel bridge_add = add;
const int_kernel bridge_subtract = bridge_store_difference;

void bridge_launch(int_kernel kernel, int threads, int a, int b, int *result) {
    kernel<<<1, threads>>>(a, b, result);
}

int bridge_run_on_device(int_kernel kernel, int a, int b) {
    return run_on_device(kernel, a, b);
}

bool bridge_launch_fits(const struct cudaDeviceProp *limits, dim3 grid, dim3 block) {
    return launch_fits(*limits, grid, block);
}

cudaError_t bridge_finish_launch(void) {
    return finish_launch();
}

void bridge_add_arrays(float *c, const float *a, const float *b, int n) {
    add_arrays(c, a, b, n);
}

void bridge_scale(int blocks, int threads, float *values, int *done_by, float factor, int n) {
    scale<<<blocks, threads>>>(values, done_by, factor, n);
}

void bridge_add_to_rows(int width, int height, float *matrix, const float *offsets, int rows,
                        int cols) {
    dim3 grid((cols + width - 1) / width, (rows + height - 1) / height);
    add_to_rows<<<grid, dim3(width, height)>>>(matrix, offsets, rows, cols);
}
