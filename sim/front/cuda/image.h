/* The PTX that the compiler put into the program, and its kernels and variables by the addresses
 * that the host knows them by. These end the program with bad-ptx if the PTX cannot be read. */
#ifndef WARPSIM_FRONT_CUDA_IMAGE_H
#define WARPSIM_FRONT_CUDA_IMAGE_H

#include "machine/image.h"

/* NULL if it is no kernel, or no variable. */
struct kernel *kernel_find(const void *host_function);
const void *host_function_of(const struct kernel *kernel);
struct allocation *variable_find(const void *host_variable, int device);
struct program *program_of(struct kernel *kernel, int device);

#endif
