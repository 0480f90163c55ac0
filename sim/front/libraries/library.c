#include "front/libraries/library.h"

#include "front/cuda/capture.h"
#include "schedule/routine.h"

bool routine_submit(handle h, struct routine_call call, const void *arguments, size_t bytes) {
    struct stream *stream = stream_find(h);
    struct work work = {.kind = WORK_ROUTINE, .place = place_here(), .routine = call};
    memcpy(work.routine.arguments, arguments, bytes);
    for (size_t i = 0; i < MAX_ARRAYS; i++)
        work.host_waits |= call.arrays[i].may_be_on_host;
    if (!stream || this_context()->sticky || !routine_fits(sim, &work, stream->device))
        return false;
    return !(work.host_waits && stream->capture ? capture_spoil(stream) : stream_submit(h, work));
}
