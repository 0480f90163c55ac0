#include "front/cuda/stream.h"

#include "front/cuda/capture.h"
#include "front/process/host_function.h"

enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2, NON_BLOCKING = 1 };

bool per_thread_streams;
static uint32_t streams_made, made_before_reset[MAX_GPUS];

void streams_reset(int device) {
    made_before_reset[device] = streams_made;
}

static bool is_from_before_reset(const struct stream *stream) {
    return stream->id && stream->id <= made_before_reset[stream->device];
}

struct stream *stream_find(handle h) {
    static _Thread_local struct stream *own[MAX_GPUS];
    struct stream *stream;
    if (h == PER_THREAD_STREAM || (!h && per_thread_streams)) {
        if (!own[current_device] || is_from_before_reset(own[current_device]))
            own[current_device] =
                timeline_new_stream(&sim->timeline, current_device, ++streams_made, true);
        stream = own[current_device];
    } else {
        stream = h <= LEGACY_STREAM ? &sim->timeline.defaults[current_device]
                                    : handle_object(HANDLE_STREAM, h);
    }
    if (stream)
        api_note_stream(stream);
    return stream;
}

status stream_submit(handle h, struct work work) {
    struct stream *stream = stream_find(h);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (stream == &sim->timeline.defaults[current_device] && capture_forbids(USING_DEFAULT_STREAM))
        return cudaErrorStreamCaptureImplicit;
    if (!work.place.site)
        work.place = place_here();
    if (stream->capture)
        return capture_add(stream, &work);
    const struct figures *figures = &sim->card.figures;
    host_spends(sim, work.kind == WORK_LAUNCH ? figures->launch_call_ns : figures->copy_call_ns);
    return work_submit(stream, work);
}

static status wait_with(status (*wait)(const struct map *, int), struct stream *stream) {
    if (!stream || stream->capture)
        return stream ? capture_spoil(stream) : cudaErrorInvalidResourceHandle;
    if (is_from_before_reset(stream))
        return cudaErrorDeviceUninitialized;
    timeline_advance(&sim->timeline, stream);
    return wait(&stream->clock, stream->device);
}

static status create(handle *out, unsigned flags, int priority) {
    if (!out || flags > NON_BLOCKING)
        return cudaErrorInvalidValue;
    struct stream *stream =
        timeline_new_stream(&sim->timeline, current_device, ++streams_made, !flags);
    stream->priority = MIN(MAX(priority, -5), 0);

    host_spends(sim, sim->card.figures.stream_call_ns);
    api_note_stream(stream);
    *out = handle_new(HANDLE_STREAM, stream);
    return cudaSuccess;
}

API status cudaStreamCreate(handle *out) {
    return LIVE_CALL(create(out, 0, 0));
}

API status cudaStreamCreateWithFlags(handle *out, unsigned flags) {
    return LIVE_CALL(create(out, flags, 0));
}

API status cudaStreamCreateWithPriority(handle *out, unsigned flags, int priority) {
    return LIVE_CALL(create(out, flags, priority));
}

/* The stream itself stays, as clocks name it. */
API status cudaStreamDestroy(handle h) {
    return LIVE_CALL(handle_object(HANDLE_STREAM, h) && stream_find(h)
                         ? (handle_drop(h), cudaSuccess)
                         : cudaErrorInvalidResourceHandle);
}

API status cudaStreamSynchronize(handle h) {
    return LIVE_CALL(wait_with(wait_for_clock, stream_find(h)));
}

API status cudaStreamQuery(handle h) {
    return LIVE_CALL(wait_with(query_clock, stream_find(h)));
}

#define STREAM_GETTER(name, type, value)                                                           \
    API status name(handle h, __typeof__(type) *out) {                                             \
        const struct stream *stream;                                                               \
        return LIVE_CALL((stream = stream_find(h)) ? GIVE(out, value)                              \
                                                   : cudaErrorInvalidResourceHandle);              \
    }
STREAM_GETTER(cudaStreamGetFlags, unsigned, !stream->takes_turns_with)
STREAM_GETTER(cudaStreamGetPriority, int, stream->priority)
STREAM_GETTER(cudaStreamGetDevice, int, stream->device)
STREAM_GETTER(cudaStreamGetId, unsigned long long, stream->id)
STREAM_GETTER(cudaStreamIsCapturing, int, stream->capture != NULL)

static void call_function(const struct work *work) {
    if (!fault_of(work->moment.stream->device))
        ((void (*)(void *))work->host.function)(work->host.data);
}

static void start_function(const struct work *work) {
    host_function_start(work, call_function);
}

status stream_call(handle h, void (*function)(void *), void *data) {
    struct work work = {.kind = WORK_HOST,
                        .host = {start_function, (void (*)(void))function, data, 0}};
    return function ? stream_submit(h, work) : cudaErrorInvalidValue;
}

API status cudaLaunchHostFunc(handle h, void (*function)(void *), void *data) {
    return LIVE_CALL(stream_call(h, function, data));
}

typedef void callback(handle, status, void *);

static void call_back(const struct work *work) {
    ((callback *)work->host.function)(work->host.detail, fault_of(work->moment.stream->device),
                                      work->host.data);
}

static void start_callback(const struct work *work) {
    host_function_start(work, call_back);
}

static status add_callback(handle h, callback *function, void *data) {
    struct stream *stream = stream_find(h);
    if (stream && stream->capture)
        return capture_spoil(stream);
    return stream_submit(
        h, (struct work){.kind = WORK_HOST,
                         .host = {start_callback, (void (*)(void))function, data, h}});
}

API status cudaStreamAddCallback(handle h, callback *function, void *data) {
    return LIVE_CALL(function ? add_callback(h, function, data) : cudaErrorInvalidValue);
}
