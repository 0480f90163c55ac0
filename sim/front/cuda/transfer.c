#include "front/cuda/transfer.h"

#include "front/process/host_bounds.h"
#include "schedule/transfer.h"

#include <inttypes.h>

/* The runtime refuses host memory as a device's end, but lets the opposite mistake pass. */
static status check_direction(struct side side, bool said_device, const char *name,
                              struct place place) {
    if (residence_of(side) != (said_device ? IN_HOST : IN_DEVICE))
        return cudaSuccess;
    struct finding f;
    finding_start(&f, KIND_BAD_COPY, place, "%s needs a %s on the %s, but this one is %s", name,
                  side.role, said_device ? "device" : "host",
                  said_device ? "ordinary host memory" : memory_describe(side.allocation).text);
    finding_fix(&f, "The destination comes first, then the source, and the direction must agree "
                    "with them. Pass the device pointer itself, not its address.");
    finding_send(&f);
    return said_device ? cudaErrorInvalidValue : cudaSuccess;
}

static status check_pitch(const struct transfer *t, struct side side, struct place place) {
    if (t->width <= side.pitch)
        return transfer_fits(sim, t, side, place) ? cudaSuccess : cudaErrorInvalidValue;
    struct finding f;
    finding_start(&f, KIND_BAD_COPY, place,
                  "rows of %" PRIu64 " bytes do not fit the %s's pitch of %" PRIu64, t->width,
                  side.role, side.pitch);
    finding_fix(&f, "Width and pitch are both in bytes; the height is in rows.");
    finding_send(&f);
    return cudaErrorInvalidPitchValue;
}

status copy_submit(struct transfer t, unsigned direction, handle stream) {
    static const char *const names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                        "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
    if (direction > ANY_DIRECTION)
        return cudaErrorInvalidMemcpyDirection;
    if (!t.width || !t.height || !t.depth)
        return cudaSuccess;
    struct work work = {.kind = WORK_COPY, .place = place_here(), .transfer = t};
    status error = check_pitch(&t, transfer_target(sim, &t), work.place);
    error = error ? error : check_pitch(&t, transfer_source(sim, &t), work.place);
    if (!error && direction != ANY_DIRECTION) {
        error = check_direction(transfer_target(sim, &t), direction & HOST_TO_DEVICE,
                                names[direction], work.place);
        error |= check_direction(transfer_source(sim, &t), direction & DEVICE_TO_HOST,
                                 names[direction], work.place);
    }
    if (error)
        return error;
    host_bounds_check(&work.transfer, work.place);
    return stream_submit(stream, work);
}

/* A value such as -1 or 0x7f7f7f7f is one byte over and over, and does what it seems to. */
static void check_fill_value(int value, struct place place) {
    uint32_t bits = (uint32_t)value, byte = bits & UINT8_MAX;
    if ((value >= INT8_MIN && value <= UINT8_MAX) || bits == byte * 0x0101 ||
        bits == byte * 0x01010101)
        return;
    struct finding f;
    finding_start(&f, KIND_BAD_COPY, place,
                  "cudaMemset sets bytes, and %d does not fit in one: each becomes 0x%02x", value,
                  byte);
    finding_fix(&f, "Fill the array with a small kernel, or copy one from the host.");
    finding_send(&f);
}

status fill_submit(struct transfer t, handle stream) {
    if (!t.width || !t.height || !t.depth)
        return cudaSuccess;
    struct work work = {.kind = WORK_FILL, .place = place_here(), .transfer = t};
    if (t.value_bytes <= 1)
        check_fill_value(t.value, work.place);
    status error = check_pitch(&t, transfer_target(sim, &t), work.place);
    error =
        error ? error : check_direction(transfer_target(sim, &t), true, "cudaMemset", work.place);
    return error ? cudaErrorInvalidValue : stream_submit(stream, work);
}
