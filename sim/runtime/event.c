/* Events: a stream's clock at one moment, and the time on the host's own clock. */
#include "runtime/runtime.h"

enum { DISABLE_TIMING = 2, ALL_FLAGS = 7 };

static struct event *event_find(handle h) {
    return handle_object(HANDLE_EVENT, h);
}

static status create(handle *out, unsigned flags) {
    if (!out || flags > ALL_FLAGS)
        return cudaErrorInvalidValue;
    struct event *event = xcalloc(1, sizeof *event);
    *event = (struct event){.device = current_device, .flags = flags};
    *out = handle_new(HANDLE_EVENT, event);
    return cudaSuccess;
}

API status cudaEventCreate(handle *out) {
    return LIVE_CALL(create(out, 0));
}

API status cudaEventCreateWithFlags(handle *out, unsigned flags) {
    return LIVE_CALL(create(out, flags));
}

static status destroy(handle h) {
    struct event *event = event_find(h);
    if (!event)
        return cudaErrorInvalidResourceHandle;
    map_free(&event->clock);
    capture_forget(event);
    free(event);
    handle_drop(h);
    return cudaSuccess;
}

API status cudaEventDestroy(handle h) {
    return LIVE_CALL(destroy(h));
}

static status record(struct event *event, struct stream *stream) {
    if (!event || !stream || event->device != stream->device)
        return cudaErrorInvalidResourceHandle;
    capture_forget(event);
    map_clear(&event->clock);
    if (stream->capture) {
        capture_record(stream, event);
    } else {
        event->moment = timeline_advance(stream);
        clock_merge(&event->clock, &stream->clock);
        event->seconds = seconds_now();
    }
    return cudaSuccess;
}

API status cudaEventRecord(handle event, handle stream) {
    return LIVE_CALL(record(event_find(event), stream_find(stream)));
}

API status cudaEventRecordWithFlags(handle event, handle stream) {
    return cudaEventRecord(event, stream);
}

static status wait_for(const struct event *event) {
    return event ? host_waits(&event->clock, event->device) : cudaErrorInvalidResourceHandle;
}

API status cudaEventSynchronize(handle event) {
    return LIVE_CALL(wait_for(event_find(event)));
}

API status cudaEventQuery(handle event) {
    return LIVE_CALL(wait_for(event_find(event)));
}

static status stream_waits(struct stream *stream, const struct event *event) {
    if (!stream || !event)
        return cudaErrorInvalidResourceHandle;
    if (!capture_wait(stream, event))
        timeline_wait(stream, &event->clock);
    return cudaSuccess;
}

API status cudaStreamWaitEvent(handle stream, handle event) {
    return LIVE_CALL(stream_waits(stream_find(stream), event_find(event)));
}

static status elapsed(float *ms, const struct event *start, const struct event *stop) {
    if (!start || !stop || start->seconds == 0 || stop->seconds == 0 ||
        ((start->flags | stop->flags) & DISABLE_TIMING) || start->device != stop->device)
        return cudaErrorInvalidResourceHandle;
    if (!timeline_host_saw(stop->moment)) {
        struct finding f;
        finding_start(&f, KIND_NOTE, place_here(),
                      "the host has not waited for the second event, so on a GPU this call may "
                      "fail with cudaErrorNotReady");
        finding_fix(&f, "Call cudaEventSynchronize on it first.");
        finding_send(&f);
    }
    if (injected.elapsed_ms > 0)
        return GIVE(ms,
                    stop->seconds < start->seconds ? -injected.elapsed_ms : injected.elapsed_ms);
    return GIVE(ms, (float)(1e3 * (stop->seconds - start->seconds)));
}

API status cudaEventElapsedTime(float *ms, handle start, handle stop) {
    return LIVE_CALL(elapsed(ms, event_find(start), event_find(stop)));
}

API status cudaEventElapsedTime_v2(float *ms, handle start, handle stop) {
    return cudaEventElapsedTime(ms, start, stop);
}
