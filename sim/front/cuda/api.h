/* What every call goes through: the lock, the last error, the record of calls, and handles. */
#ifndef WARPSIM_FRONT_CUDA_API_H
#define WARPSIM_FRONT_CUDA_API_H

#include "front/cuda/types.h"
#include "front/process/process.h"

#define API __attribute__((visibility("default")))

/* The body of a public function: takes the lock, and records the call and its error. LIVE_CALL
 * also fails once a kernel's fault has spoilt the device. */
#define CALL(work) (process_lock(), api_leave(__func__, (work)))
#define LIVE_CALL(work) CALL(this_context()->sticky ? this_context()->sticky : (work))
/* Stores a result through a pointer that may be null. */
#define GIVE(to, value) ((to) ? (*(to) = (value), cudaSuccess) : cudaErrorInvalidValue)

status api_leave(const char *name, status result);
/* The same, but it leaves the last error alone. */
int api_record(const char *name, int result);
/* Names the stream in the record of this call. */
void api_note_stream(const struct stream *stream);
extern _Thread_local status last_error;

/* What the runtime keeps for each device. */
struct context {
    status sticky; /* a kernel's fault, from when the host next waits */
    unsigned flags;
};
extern struct context contexts[MAX_GPUS];
extern _Thread_local int current_device;

static inline struct context *this_context(void) {
    return &contexts[current_device];
}

static inline bool is_device(int device) {
    return device >= 0 && device < sim->settings.gpus;
}

static inline struct allocation *allocation_near(const void *pointer) {
    return memory_near(&sim->memory, (uintptr_t)pointer);
}

enum handle_kind {
    HANDLE_STREAM = 1,
    HANDLE_EVENT,
    HANDLE_GRAPH,
    HANDLE_INSTANCE,
    HANDLE_NODE,
    HANDLE_ARRAY,
    HANDLE_BLAS,
    HANDLE_GENERATOR
};
handle handle_new(enum handle_kind kind, void *object);
void *handle_object(enum handle_kind kind, handle h); /* NULL if it is no such thing */
void handle_drop(handle h);

#endif
