#include "slots.h"

#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "lab.h"
#include "script.h"

static struct slot {
    enum slot_kind kind;
    int device;
    void *address;
    size_t bytes, repeats; // an array is `repeats` times a pattern of `bytes`
} * slots;
static int slot_count;

// Returns the device that was current.
static int switch_to(int device) {
    int current;
    CUDA_CHECK(cudaGetDevice(&current));
    CUDA_CHECK(cudaSetDevice(device));
    return current;
}

// Doubles what is there until the array is full, so that the host never holds a device's whole
// array.
static void repeat_pattern(const struct slot *slot) {
    char *start = slot->address;
    size_t bytes = slot->bytes * slot->repeats;
    for (size_t done = slot->bytes; done < bytes; done *= 2) {
        size_t more = done < bytes - done ? done : bytes - done;
        CUDA_CHECK(cudaMemcpy(start + done, start, more, cudaMemcpyDefault));
    }
}

static void make_array(struct slot *slot) {
    slot->bytes = script_number();
    slot->repeats = script_number();
    size_t bytes = slot->bytes * slot->repeats;
    void *pattern = lab_allocate(slot->bytes, 1);
    script_bytes(pattern, slot->bytes);
    if (slot->kind == SLOT_HOST)
        slot->address = lab_allocate(bytes, 1);
    else if (slot->kind == SLOT_DEVICE)
        slot->address = device_allocate(bytes);
    else if (bytes > 0)
        CUDA_CHECK(cudaHostAlloc(&slot->address, bytes, cudaHostAllocPortable));
    if (bytes > 0)
        CUDA_CHECK(cudaMemcpy(slot->address, pattern, slot->bytes, cudaMemcpyDefault));
    repeat_pattern(slot);
    device_wait();
    free(pattern);
}

void slot_make(enum slot_kind kind) {
    struct slot *slot = &slots[script_number()];
    slot->kind = kind;
    slot->device = script_number();
    int current = switch_to(slot->device);
    if (kind == SLOT_STREAM) {
        CUDA_CHECK(cudaStreamCreate((cudaStream_t *)&slot->address));
    } else if (kind == SLOT_EVENT) {
        unsigned flags = script_number() ? cudaEventDefault : cudaEventDisableTiming;
        CUDA_CHECK(cudaEventCreateWithFlags((cudaEvent_t *)&slot->address, flags));
    } else {
        make_array(slot);
    }
    switch_to(current);
}

void slot_keep(int number, const void *pointer) {
    slots[number].address = (void *)pointer;
}

void *slot_address(int number) {
    return slots[number].address;
}

void slot_send(int number, const char *name) {
    const struct slot *slot = &slots[number];
    size_t bytes = slot->bytes * slot->repeats;
    char *host = lab_allocate(bytes, 1);
    if (bytes > 0 && slot->kind == SLOT_DEVICE)
        CUDA_CHECK(cudaMemcpy(host, slot->address, bytes, cudaMemcpyDeviceToHost));
    else if (bytes > 0)
        memcpy(host, slot->address, bytes);
    if (slot->repeats > 1) {
        size_t at = slot->bytes;
        while (at + slot->bytes < bytes && memcmp(host + at, host, slot->bytes) == 0)
            at += slot->bytes;
        memmove(host + slot->bytes, host + at, slot->bytes);
        bytes = 2 * slot->bytes;
    }
    check_output(name, CHECK_BYTE, host, bytes);
    free(host);
}

void slots_wait(void) {
    device_wait();
    int current;
    CUDA_CHECK(cudaGetDevice(&current));
    for (int i = 0; i < slot_count; i++) {
        if (slots[i].device != current) {
            switch_to(slots[i].device);
            device_wait();
            switch_to(current);
        }
    }
}

void slots_begin(int count) {
    slots = lab_allocate(count, sizeof *slots);
    slot_count = count;
}

void slots_end(void) {
    for (int i = 0; i < slot_count; i++) {
        void *address = slots[i].address;
        if (slots[i].kind == SLOT_HOST)
            free(address);
        else if (slots[i].kind == SLOT_PINNED)
            CUDA_CHECK(cudaFreeHost(address));
        else if (slots[i].kind == SLOT_DEVICE)
            CUDA_CHECK(cudaFree(address));
        else if (slots[i].kind == SLOT_STREAM)
            CUDA_CHECK(cudaStreamDestroy(address));
        else if (slots[i].kind == SLOT_EVENT)
            CUDA_CHECK(cudaEventDestroy(address));
    }
    free(slots);
    slots = NULL;
    slot_count = 0;
}
