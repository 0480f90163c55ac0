/* A call frame: one function's registers and local memory, for all 32 lanes. */
#ifndef WARPSIM_EXEC_FRAME_H
#define WARPSIM_EXEC_FRAME_H

#include "exec/lanes.h"
#include "include/libwarpsim/settings.h"

struct frame {
    struct frame *caller; /* or the next spare one */
    const struct routine *routine;
    const struct lane_routines *vectors;
    uint64_t serial;         /* tells it from earlier frames at the same address */
    uint32_t depth, call_pc; /* the kernel's depth is 1 */
    uint32_t first_window;   /* of local addresses */
    uint32_t stack_bytes;    /* the least that the recursive calls up to here take on a GPU */
    uint32_t lanes;          /* that have not returned */
    uint8_t *rows[2];        /* registers and constants, by an operand's IS_CONSTANT */
    uint8_t *areas[AREA_COUNT];
};

/* Frames are used again, while they are in the cache. */
struct frame_pool {
    const struct program *program;
    const struct lane_routines *vectors;
    struct frame **spare; /* by routine */
    uint64_t made;
};

struct frame_pool frame_pool_new(const struct program *program, enum vectors vectors);
void frame_pool_free(struct frame_pool *pool);
struct frame *frame_new(struct frame_pool *pool, const struct routine *routine,
                        struct frame *caller, uint32_t lanes);
/* Returns the caller's frame. */
struct frame *frame_leave(struct frame_pool *pool, struct frame *frame, uint32_t lanes);

static inline void *row_of(const struct frame *frame, operand o) {
    return frame->rows[o & IS_CONSTANT] + operand_offset(o);
}

static inline uint64_t lane_get(const struct frame *frame, operand o, uint32_t lane) {
    const void *row = row_of(frame, o);
    uint64_t value = o & IS_WIDE ? ((const uint64_t *)row)[lane] : ((const uint32_t *)row)[lane];
    return o & IS_NEGATED ? ~value & 1 : value;
}

static inline void lane_set(const struct frame *frame, operand o, uint32_t lane, uint64_t value) {
    if (o & IS_WIDE)
        ((uint64_t *)row_of(frame, o))[lane] = value;
    else
        ((uint32_t *)row_of(frame, o))[lane] = (uint32_t)value;
}

/* The lanes in which a predicate holds. */
static inline uint32_t lanes_where(const struct frame *frame, operand o) {
    uint32_t mask = 0;
    if (o & IS_WIDE)
        for (uint32_t lane = 0; lane < LANES; lane++)
            mask |= (uint32_t)(lane_get(frame, o & ~IS_NEGATED, lane) & 1) << lane;
    else
        mask = frame->vectors->mask_of(row_of(frame, o));
    return o & IS_NEGATED ? ~mask : mask;
}

static inline uint32_t window_after(const struct frame *frame) {
    return frame->first_window + AREA_COUNT + (uint32_t)frame->routine->arrays.count;
}

/* Each lane has its own copy of a frame's areas, this far apart. */
static inline size_t area_stride(const struct routine *routine, unsigned area) {
    return round_up(routine->area_bytes[area], 16);
}

static inline uint8_t *argument_of(const struct frame *frame, struct slice slice, uint32_t lane) {
    return frame->areas[AREA_ARGUMENTS] + lane * area_stride(frame->routine, AREA_ARGUMENTS) +
           slice.offset;
}

#endif
