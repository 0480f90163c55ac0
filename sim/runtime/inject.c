/* Faults that a program asks for through warpsim.h. */
#include "runtime/runtime.h"

struct injected injected;

static uint32_t device_bit(double device) {
    return device >= 0 && device < MAX_GPUS ? 1u << (int)device : 0;
}

int inject(const char *fault, double value) {
    bool known = true;
    api_enter();
    if (!strcmp(fault, "launch-error")) {
        last_error = (status)value;
    } else if (!strcmp(fault, "kernel-error")) {
        injected.kernel_error = (status)value;
    } else if (!strcmp(fault, "not-unified")) {
        injected.not_unified = device_bit(value);
    } else if (!strcmp(fault, "no-peers")) {
        injected.no_peers = device_bit(value);
    } else if (!strcmp(fault, "elapsed-ms")) {
        injected.elapsed_ms = (float)value;
    } else if (!strcmp(fault, "none")) {
        injected = (struct injected){0};
        last_error = cudaSuccess;
    } else {
        known = false;
    }
    api_unlock();
    return known;
}
