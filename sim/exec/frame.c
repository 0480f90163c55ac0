#include "exec/frame.h"

#include "exec/bind.h"

struct frame_pool frame_pool_new(const struct program *program, enum vectors vectors) {
    return (struct frame_pool){.program = program,
                               .vectors = lanes_chosen(vectors),
                               .spare = xcalloc(program->routines.count, sizeof(struct frame *))};
}

void frame_pool_free(struct frame_pool *pool) {
    for (size_t i = 0; i < pool->program->routines.count; i++) {
        for (struct frame *frame = pool->spare[i], *next; frame; frame = next) {
            next = frame->caller;
            free(frame);
        }
    }
    free(pool->spare);
}

struct frame *frame_new(struct frame_pool *pool, const struct routine *routine,
                        struct frame *caller, uint32_t lanes) {
    struct frame **spare = &pool->spare[routine - pool->program->routines.at], *frame = *spare;
    size_t header = round_up(sizeof *frame, 64), rows = routine->register_bytes;
    size_t arrays = LANES * area_stride(routine, AREA_ARRAYS);
    size_t bytes = rows + arrays + LANES * area_stride(routine, AREA_ARGUMENTS);
    if (frame)
        *spare = frame->caller;
    else
        frame = xaligned(header + bytes);
    uint8_t *data = memset((uint8_t *)frame + header, 0, bytes);
    *frame = (struct frame){.caller = caller,
                            .routine = routine,
                            .vectors = pool->vectors,
                            .serial = ++pool->made,
                            .depth = caller ? caller->depth + 1 : 1,
                            .first_window = caller ? window_after(caller) : AREA_COUNT,
                            .lanes = lanes,
                            .rows = {data, (uint8_t *)pool->program->constants.at},
                            .areas = {data + rows, data + rows + arrays}};
    return frame;
}

struct frame *frame_leave(struct frame_pool *pool, struct frame *frame, uint32_t lanes) {
    struct frame *caller = frame->caller;
    frame->lanes &= ~lanes;
    if (!frame->lanes) {
        struct frame **spare = &pool->spare[frame->routine - pool->program->routines.at];
        frame->caller = *spare;
        *spare = frame;
    }
    return caller;
}
