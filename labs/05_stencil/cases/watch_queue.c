// Stands between host.c and OpenCL. It follows what the queue is bound to have started and ended,
// whatever this device happens to do, and reports a refused call even if host.c ignores it.
#include "../errors.h"
#include "watch.h"

#define EVENTS cl_uint count, const cl_event *after, cl_event *event

enum { MOST_EVENTS = 256 };

struct queue_watch queue_watch;

// Commands are numbered, and the queue runs in order: to wait for one is to wait for all before it.
static int commands, waited_for;
static int last_work; // the last kernel or copy
static struct known_event {
    cl_event event;
    int command, queries;
} events[MOST_EVENTS]; // the latest

static void note_wait(int command) {
    waited_for = max_int(waited_for, command);
    arrays_land(command);
    if (command < last_work)
        return;
    queue_watch.waits++;
    queue_watch.kernel = KERNEL_ENDED;
    queue_watch.unfinished_copy = NULL;
}

static cl_int note_command(const void *place, const char *kind, cl_int status, cl_event *event) {
    if (status != CL_SUCCESS)
        fault_at(place, kind, "OpenCL refuses this call with %s", opencl_error_name(status));
    commands++;
    events[commands % MOST_EVENTS] = (struct known_event){event ? *event : NULL, commands, 0};
    return status;
}

// NULL for one that did not pass through here.
static struct known_event *find_event(cl_event event) {
    for (int command = commands; command > max_int(0, commands - MOST_EVENTS); command--)
        if (events[command % MOST_EVENTS].event == event)
            return &events[command % MOST_EVENTS];
    return NULL;
}

static cl_int note_copy(const void *place, cl_int status, cl_bool blocking, size_t bytes,
                        cl_event *event) {
    note_command(place, "bad-copy", status, event);
    last_work = commands;
    queue_watch.bytes_copied += bytes;
    queue_watch.unfinished_copy = place;
    if (blocking)
        note_wait(commands);
    return status;
}

cl_int watch_clFlush(cl_command_queue queue) {
    if (queue_watch.kernel == KERNEL_QUEUED)
        queue_watch.kernel = KERNEL_RUNNING;
    return clFlush(queue);
}

cl_int watch_clFinish(cl_command_queue queue) {
    note_wait(commands);
    return clFinish(queue);
}

cl_int watch_clWaitForEvents(cl_uint count, const cl_event *list) {
    for (cl_uint i = 0; list && i < count; i++) {
        const struct known_event *known = find_event(list[i]);
        note_wait(known ? known->command : commands);
    }
    return clWaitForEvents(count, list);
}

// At the first look a command is still running, however fast the device. To ask again is to wait.
cl_int watch_clGetEventInfo(cl_event event, cl_event_info what, size_t room, void *value,
                            size_t *size) {
    struct known_event *known = find_event(event);
    bool asks_status = known && value && what == CL_EVENT_COMMAND_EXECUTION_STATUS;
    if (asks_status && known->queries++ > 0)
        watch_clWaitForEvents(1, &event);
    cl_int status = clGetEventInfo(event, what, room, value, size);
    if (asks_status && status == CL_SUCCESS && known->command > waited_for)
        *(cl_int *)value = CL_RUNNING;
    return status;
}

cl_int watch_clEnqueueMarkerWithWaitList(cl_command_queue queue, EVENTS) {
    cl_int status = clEnqueueMarkerWithWaitList(queue, count, after, event);
    return note_command(CALLER, "bad-launch", status, event);
}

cl_int watch_clEnqueueBarrierWithWaitList(cl_command_queue queue, EVENTS) {
    cl_int status = clEnqueueBarrierWithWaitList(queue, count, after, event);
    return note_command(CALLER, "bad-launch", status, event);
}

static void check_shape(const void *place, cl_uint dimensions, const size_t *global,
                        const size_t *local) {
    if (dimensions != 2 || !global)
        fault_at(place, "bad-launch", "the kernel needs a range of 2 dimensions");
    if (global[0] == 0 || global[1] == 0)
        fault_at(place, "bad-launch", "a range of %zu x %zu work-items is empty", global[0],
                 global[1]);
    if (!local)
        return;
    size_t most = queue_watch.most_items;
    if (most && local[0] * local[1] > most)
        fault_at(place, "bad-launch", "a work-group of %zu x %zu, but the device allows %zu items",
                 local[0], local[1], most);
    if (local[0] == 0 || local[1] == 0 || global[0] % local[0] || global[1] % local[1])
        fault_at(place, "bad-launch", "%zu x %zu work-items are not whole groups of %zu x %zu",
                 global[0], global[1], local[0], local[1]);
}

cl_int watch_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                    const size_t *offset, const size_t *global, const size_t *local,
                                    EVENTS) {
    check_shape(CALLER, dimensions, global, local);
    // The case may have promised larger groups than this device has, and its kernel needs none.
    cl_int status =
        clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                               queue_watch.most_items ? NULL : local, count, after, event);
    note_command(CALLER, "bad-launch", status, event);
    last_work = commands;
    queue_watch.launches++;
    for (int d = 0; d < 2; d++) {
        queue_watch.global[d] = global[d];
        queue_watch.local[d] = local ? local[d] : 0;
    }
    return status;
}

static void check_copy(const void *place, cl_mem buffer, size_t offset, size_t size,
                       const void *host) {
    size_t bytes = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    if (size == 0)
        fault_at(place, "bad-copy", "a copy of 0 bytes, which some devices refuse");
    if (offset > bytes || size > bytes - offset)
        fault_at(place, "bad-copy", "a copy of %zd bytes at offset %zd, in a buffer of %zu", size,
                 offset, bytes);
    arrays_check(place, "bad-copy", "copy reaches", host, size);
}

cl_int watch_clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                 size_t offset, size_t size, void *host, EVENTS) {
    check_copy(CALLER, buffer, offset, size, host);
    cl_int status =
        clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, count, after, event);
    arrays_lend(CALLER, commands + 1, host, size, true);
    return note_copy(CALLER, status, blocking, size, event);
}

cl_int watch_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                  size_t offset, size_t size, const void *host, EVENTS) {
    check_copy(CALLER, buffer, offset, size, host);
    cl_int status =
        clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, count, after, event);
    arrays_lend(CALLER, commands + 1, host, size, false);
    return note_copy(CALLER, status, blocking, size, event);
}

#define RECTANGLE_COPY(function)                                                                   \
    cl_int watch_##function(cl_command_queue queue, cl_mem buffer, cl_bool blocking,               \
                            const size_t *origin, const size_t *host_origin, const size_t *region, \
                            size_t pitch, size_t slice, size_t host_pitch, size_t host_slice,      \
                            void *host, EVENTS) {                                                  \
        cl_int status = function(queue, buffer, blocking, origin, host_origin, region, pitch,      \
                                 slice, host_pitch, host_slice, host, count, after, event);        \
        size_t bytes = region ? region[0] * region[1] * region[2] : 0;                             \
        return note_copy(CALLER, status, blocking, bytes, event);                                  \
    }
RECTANGLE_COPY(clEnqueueReadBufferRect)
RECTANGLE_COPY(clEnqueueWriteBufferRect)

void *watch_clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               cl_map_flags flags, size_t offset, size_t size, EVENTS,
                               cl_int *result) {
    cl_int status;
    void *mapped = clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count, after,
                                      event, &status);
    note_copy(CALLER, status, blocking, size, event);
    queue_watch.mappings++;
    queue_watch.last_mapping = CALLER;
    if (result)
        *result = status;
    return mapped;
}

cl_int watch_clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *mapped, EVENTS) {
    queue_watch.mappings--;
    cl_int status = clEnqueueUnmapMemObject(queue, buffer, mapped, count, after, event);
    return note_command(CALLER, "bad-copy", status, event);
}
