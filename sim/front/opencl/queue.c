/* The calls about command queues, with markers and barriers. */
#include "front/opencl/command.h"
#include "front/opencl/platform.h"

static void queue_free(void *object) {
    struct cl_queue *queue = object;
    queue_wait(queue);
    map_free(&queue->all);
    map_free(&queue->barrier);
}

static void *create(void *context, void *device, cl_ulong properties, cl_int *status) {
    static uint32_t count;
    cl_int error = handle_check(context, A_CONTEXT) ?: devices_check(1, &device);
    if (error || properties > (CL_QUEUE_OUT_OF_ORDER | CL_QUEUE_PROFILING))
        return outcome(status, error ?: CL_INVALID_VALUE, NULL);
    struct cl_queue *queue = handle_make(sizeof *queue, A_QUEUE, context, queue_free);
    queue->properties = properties;
    queue->stream = timeline_new_stream(&sim->timeline, 0, ++count, false);
    return outcome(status, CL_SUCCESS, queue);
}

ENTRY(void *, clCreateCommandQueue, void *context, void *device, cl_ulong properties,
      cl_int *status) {
    IN_CALL;
    return create(context, device, properties, status);
}

/* From OpenCL 2.0, but the headers steer programs to it. */
ENTRY(void *, clCreateCommandQueueWithProperties, void *context, void *device, const cl_ulong *list,
      cl_int *status) {
    enum { PROPERTIES = 0x1093 };
    IN_CALL;
    if (list && list[0] && (list[0] != PROPERTIES || list[2]))
        return outcome(status, CL_INVALID_VALUE, NULL);
    return create(context, device, list && list[0] ? list[1] : 0, status);
}

ENTRY(cl_int, clGetCommandQueueInfo, struct cl_queue *queue, QUERY_PARAMETERS) {
    enum { CONTEXT = 0x1090, DEVICE, REFERENCE_COUNT, PROPERTIES };
    IN_CALL;
    TRY(handle_check(queue, A_QUEUE));
    switch (what) {
    case CONTEXT:
        return ANSWER(void *, queue->handle.context);
    case DEVICE:
        return ANSWER(void *, &the_device);
    case REFERENCE_COUNT:
        return ANSWER(cl_uint, queue->handle.users);
    case PROPERTIES:
        return ANSWER(cl_ulong, queue->properties);
    default:
        return CL_INVALID_VALUE;
    }
}

ENTRY(cl_int, clFlush, struct cl_queue *queue) {
    IN_CALL;
    return handle_check(queue, A_QUEUE);
}

ENTRY(cl_int, clFinish, struct cl_queue *queue) {
    IN_CALL;
    return handle_check(queue, A_QUEUE) ?: queue_wait(queue);
}

static cl_int mark(struct cl_queue *queue, enum command_type type, struct wait_list list) {
    TRY(handle_check(queue, A_QUEUE));
    return command_enqueue((struct command){.queue = queue, .type = type}, list);
}

ENTRY(cl_int, clEnqueueMarkerWithWaitList, struct cl_queue *queue, WAIT_PARAMETERS) {
    IN_CALL;
    return mark(queue, CL_COMMAND_MARKER, WAIT_LIST);
}

ENTRY(cl_int, clEnqueueBarrierWithWaitList, struct cl_queue *queue, WAIT_PARAMETERS) {
    IN_CALL;
    return mark(queue, CL_COMMAND_BARRIER, WAIT_LIST);
}

ENTRY(cl_int, clEnqueueMarker, struct cl_queue *queue, struct cl_event **made) {
    IN_CALL;
    return mark(queue, CL_COMMAND_MARKER, (struct wait_list){.made = made});
}

ENTRY(cl_int, clEnqueueBarrier, struct cl_queue *queue) {
    IN_CALL;
    return mark(queue, CL_COMMAND_BARRIER, (struct wait_list){0});
}

ENTRY(cl_int, clEnqueueWaitForEvents, struct cl_queue *queue, cl_uint count,
      struct cl_event *const *events) {
    IN_CALL;
    return mark(queue, CL_COMMAND_BARRIER, (struct wait_list){count, events, NULL});
}

/* With one device, there is nowhere to move them. */
ENTRY(cl_int, clEnqueueMigrateMemObjects, struct cl_queue *queue, cl_uint count,
      void *const *buffers, cl_ulong flags, WAIT_PARAMETERS) {
    IN_CALL;
    (void)flags;
    if (!count || !buffers)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        TRY(handle_check(buffers[i], A_BUFFER));
    return mark(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, WAIT_LIST);
}
