// How the driver, which is C, reaches the student's CUDA. No launch here waits for the device.
#ifndef HELLO_BRIDGE_H
#define HELLO_BRIDGE_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

// Besides the student's add, a kernel for a - b.
extern const int_kernel bridge_add, bridge_subtract;

void bridge_launch(int_kernel kernel, int threads, int a, int b, int *result);
int bridge_run_on_device(int_kernel kernel, int a, int b);
bool bridge_launch_fits(const struct cudaDeviceProp *limits, dim3 grid, dim3 block);
cudaError_t bridge_finish_launch(void);
void bridge_add_arrays(float *c, const float *a, const float *b, int n);
void bridge_scale(int blocks, int threads, float *values, int *done_by, float factor, int n);

// Launches enough blocks of `width` x `height` threads to cover the matrix.
void bridge_add_to_rows(int width, int height, float *matrix, const float *offsets, int rows,
                        int cols);

#ifdef __cplusplus
}
#endif

#endif
