// What every CUDA lab's driver needs: a device, real or simulated, and checked calls.
#ifndef WARPLAB_DEVICE_H
#define WARPLAB_DEVICE_H

#include <cuda_runtime_api.h>

#include "check.h"

#ifdef __cplusplus
extern "C" {
#endif

// Ends the program, naming the line, if a CUDA call fails.
#define CUDA_CHECK(call) device_check((call), __FILE__, __LINE__)
void device_check(cudaError_t status, const char *file, int line);

// The last paragraph of a lab's --help.
#define DEVICE_HELP                                                                                \
    "\nWARPLAB_DEVICE=gpu or sim forces the choice between a GPU and the simulator.\n"             \
    "WARPLAB_CARD is the card that the simulator models: h100 (the default), h200,\n"              \
    "a100, t4, rtx4070, or a card's file.\n"

// Returns once the program has devices to run on. Where there is no usable GPU, or
// WARPLAB_DEVICE=sim, it starts the program afresh on a simulator with `simulated_gpus` devices
// of the kind WARPLAB_CARD, so call it before reading or printing anything.
void device_find(char **argv, int simulated_gpus);

// Makes `device` the current one, or ends with a usage error if there is no such device.
void device_select(int device);

// Prints the line that says whether `device` is a GPU or simulated.
void device_print(int device);

// Waits for the device, and ends the program if a launch was refused or a kernel failed.
void device_wait(void);

// Prints the heading of a list of times, which says so if they are not a GPU's.
void device_print_times_heading(void);

// What to print after the name of a rate for the same purpose; nothing on a GPU.
const char *device_rates_label(void);

// New device memory, or NULL for 0 bytes. Release it with cudaFree.
void *device_allocate(size_t bytes);
void *device_zeros(size_t bytes);

// Copies host memory into a new device allocation.
void *device_copy_of(const void *host, size_t bytes);

// Copies a device allocation back to the host and frees it.
void device_take_back(void *host, void *device, size_t bytes);

// check_input, then device_copy_of.
void *device_input(const char *name, enum check_type type, const void *host, size_t count);

// check_output for a device allocation, which it frees.
void device_output(const char *name, enum check_type type, void *device, size_t count);

// Prints the simulator's counts so far; on a GPU, nothing.
void device_print_counts(void);

#ifdef __cplusplus
}
#endif

#endif
