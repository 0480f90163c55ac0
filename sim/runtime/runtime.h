/* What the parts of the runtime library share. The types and numbers are those of the CUDA runtime
 * API's reference; no header of NVIDIA's is needed. */
#ifndef WARPSIM_RUNTIME_H
#define WARPSIM_RUNTIME_H

#include "base/channel.h"
#include "device/timeline.h"
#include "exec/launch.h"

/* Name, number and the text of cudaGetErrorString. */
#define ERRORS(X)                                                                                  \
    X(Success, 0, "no error")                                                                      \
    X(ErrorInvalidValue, 1, "invalid argument")                                                    \
    X(ErrorMemoryAllocation, 2, "out of memory")                                                   \
    X(ErrorInitializationError, 3, "initialization error")                                         \
    X(ErrorInvalidConfiguration, 9, "invalid configuration argument")                              \
    X(ErrorInvalidPitchValue, 12, "invalid pitch argument")                                        \
    X(ErrorInvalidSymbol, 13, "invalid device symbol")                                             \
    X(ErrorInvalidDevicePointer, 17, "invalid device pointer")                                     \
    X(ErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                        \
    X(ErrorInsufficientDriver, 35, "CUDA driver version is insufficient for CUDA runtime version") \
    X(ErrorMissingConfiguration, 52, "__global__ function call is not configured")                 \
    X(ErrorInvalidDeviceFunction, 98, "invalid device function")                                   \
    X(ErrorNoDevice, 100, "no CUDA-capable device is detected")                                    \
    X(ErrorInvalidDevice, 101, "invalid device ordinal")                                           \
    X(ErrorUnsupportedLimit, 215, "limit is not supported on this architecture")                   \
    X(ErrorPeerAccessUnsupported, 217, "peer access is not supported between these two devices")   \
    X(ErrorInvalidResourceHandle, 400, "invalid resource handle")                                  \
    X(ErrorIllegalState, 401, "the operation cannot be performed in the present state")            \
    X(ErrorNotReady, 600, "device not ready")                                                      \
    X(ErrorIllegalAddress, 700, "an illegal memory access was encountered")                        \
    X(ErrorLaunchOutOfResources, 701, "too many resources requested for launch")                   \
    X(ErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")                        \
    X(ErrorPeerAccessNotEnabled, 705, "peer access has not been enabled")                          \
    X(ErrorAssert, 710, "device-side assert triggered")                                            \
    X(ErrorHostMemoryAlreadyRegistered, 712,                                                       \
      "part or all of the requested memory range is already mapped")                               \
    X(ErrorHostMemoryNotRegistered, 713,                                                           \
      "pointer does not correspond to a registered memory region")                                 \
    X(ErrorMisalignedAddress, 716, "misaligned address")                                           \
    X(ErrorLaunchFailure, 719, "unspecified launch failure")                                       \
    X(ErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")                \
    X(ErrorNotSupported, 801, "operation not supported")                                           \
    X(ErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing")      \
    X(ErrorStreamCaptureInvalidated, 901,                                                          \
      "operation failed due to a previous error during capture")                                   \
    X(ErrorStreamCaptureUnjoined, 904, "capturing stream has unjoined work")                       \
    X(ErrorUnknown, 999, "unknown error")

#define ERROR_ENUM(name, number, text) cuda##name = (number),
typedef enum { ERRORS(ERROR_ENUM) } status;

typedef struct {
    unsigned x, y, z;
} dim3;

struct pitched_pointer {
    void *pointer;
    size_t pitch, width, height;
};

struct extent {
    size_t width, height, depth;
};

typedef uintptr_t handle; /* of a stream, an event or a graph */

enum {
    SHARED_PER_BLOCK = 48 << 10,
    SHARED_OPT_IN = 227 << 10,
    THREADS_PER_MULTIPROCESSOR = 1024,
    BLOCKS_PER_MULTIPROCESSOR = 16,
    MAX_BLOCK_DEPTH = 64,
    MAX_GRID_HEIGHT = 65535
};

#define API __attribute__((visibility("default")))

/* The body of a public function: takes the lock, and records the call and its error. LIVE_CALL
 * also fails once a kernel's fault has spoilt the device. */
#define CALL(work) (api_enter(), api_leave(__func__, (work)))
#define LIVE_CALL(work) CALL(this_device()->sticky ? this_device()->sticky : (work))
/* Stores a result through a pointer that may be null. */
#define GIVE(to, value) ((to) ? (*(to) = (value), cudaSuccess) : cudaErrorInvalidValue)

/* api.c */
void api_enter(void);
void api_unlock(void);
status api_leave(const char *name, status result);
void api_note_stream(const struct stream *stream);
/* Sends the finding and ends the program. */
_Noreturn void api_fatal(const struct finding *finding);

enum handle_kind { HANDLE_STREAM = 1, HANDLE_EVENT, HANDLE_GRAPH };
handle handle_new(enum handle_kind kind, void *object);
void *handle_object(enum handle_kind kind, handle h); /* NULL if it is no such thing */
void handle_drop(handle h);

/* device.c */
struct device {
    status faulted, sticky; /* a fault becomes sticky when the host next waits */
    uint32_t peers;
    unsigned flags;
    text_buffer output, assertions;
};
extern struct device devices[MAX_GPUS];
extern _Thread_local int current_device;

static inline struct device *this_device(void) {
    return &devices[current_device];
}

static inline bool is_device(int device) {
    return device >= 0 && device < settings.gpus;
}

void device_print(int device);
/* What follows every wait: prints the kernels' output and returns their fault. */
status device_waited(int device);
status device_synchronize(int device);

/* inject.c */
extern struct injected {
    status kernel_error;
    uint32_t not_unified, no_peers; /* a bit for each device */
    float elapsed_ms;
} injected;
extern _Thread_local status last_error;
int inject(const char *fault, double value);

/* image.c */
struct kernel {
    struct image *image;
    const char *name;
    struct program *programs[MAX_GPUS];
    uint32_t max_dynamic_shared; /* 0 for the default */
    enum schedule schedule;
};
struct kernel *kernel_find(const void *host_function);
const struct program *kernel_program(struct kernel *kernel, int device);
struct allocation *variable_find(const void *host_variable, int device);
void images_unload(int device);

/* A piece of work for a stream: run at once, or kept in a graph. */
struct operation {
    status (*run)(const struct operation *, struct stream *);
    struct place place;
    union {
        struct {
            struct kernel *kernel;
            dim3 grid, block;
            uint32_t shared_bytes, param_bytes;
            bool cooperative;
        } launch;
        struct transfer {
            uint64_t to, to_pitch, to_slice, from, from_pitch, from_slice;
            uint64_t width, height, depth;
            int value; /* of a memset */
            bool async;
        } transfer;
        struct {
            void (*function)(void *);
            void *data;
        } host;
    };
    const uint8_t *params;
};

/* stream.c */
struct event {
    struct map clock;
    int device;
    unsigned flags;
    struct moment moment;
    double seconds; /* 0 until it is recorded */
    struct capture *capture;
};
extern bool per_thread_streams;
struct stream *stream_find(handle h); /* NULL if it is not a live stream */
status stream_submit(handle h, struct operation *operation);
status stream_synchronize(struct stream *stream);
status host_waits(const struct map *clock, int device);

/* graph.c: what happens in a stream that is being captured. */
status capture_add(struct stream *stream, const struct operation *operation);
void capture_record(struct stream *stream, struct event *event);
/* False if the event is not part of a capture. */
bool capture_wait(struct stream *stream, const struct event *event);
void capture_forget(struct event *event);
status capture_spoil(struct stream *stream);

/* kernel.c */
uint32_t kernel_max_threads(const struct program *program);
uint32_t kernel_max_dynamic(const struct kernel *kernel, const struct program *program);
uint32_t blocks_per_multiprocessor(const struct program *program, uint64_t threads, size_t shared);
extern struct counts total_counts;
extern uint64_t total_launches;

/* allocate.c */
void allocation_release(struct allocation *allocation, struct place place);

/* transfer.c. A size of 0 in `height` or `depth` moves nothing. */
enum direction { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, ANY_DIRECTION };
status copy_submit(struct transfer transfer, unsigned direction, handle stream);
status fill_submit(struct transfer transfer, handle stream);
/* The copy that is under way, so that a fault in it can be explained. */
extern _Thread_local const struct transfer *running_copy;

/* host_fault.c and imports.c: called at the start. */
void host_faults_install(void);
void imports_patch(void);

#endif
