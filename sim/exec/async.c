#include "exec/async.h"

#include "exec/object.h"
#include "exec/worker.h"

/* An mbarrier's 8 bytes. A thread that arrives gets them, as they were, for its token. */
union mbarrier {
    uint64_t bits;
    struct {
        uint64_t pending : MBARRIER_COUNT_BITS, expected : MBARRIER_COUNT_BITS;
        uint64_t bytes_due : MBARRIER_PHASE_AT - 2 * MBARRIER_COUNT_BITS, phase : 1;
    };
};

/* NULL if it is not in shared memory, which the load before has reported. */
static uint8_t *barrier_of(const struct step *s, uint32_t lane) {
    uint64_t address = lane_get(s->frame, s->in->src[1], lane) + (uint64_t)s->in->offset;
    address = s->in->space ? space_origin(s->in->space) + (uint32_t)address : address;
    struct object o = object_at(s, address);
    uint64_t offset = address - o.base;
    return o.space == SPACE_SHARED && offset < o.bytes && offset + 8 <= o.bytes ? o.data + offset
                                                                                : NULL;
}

static uint64_t use_barrier(const struct step *s, uint32_t lane, uint8_t *place, uint32_t value) {
    const struct block *block = s->warp->block;
    enum async_action action = s->in->mode;
    uint32_t offset = (uint32_t)(place - block->shared);
    union mbarrier before = {value_load(place, 8)}, b = before;
    if (action == ASYNC_TEST && b.phase == (value & 1))
        return false;
    ANNOUNCE(&block->audience, signalled, s, lane, action, offset);
    if (action == ASYNC_TEST)
        return true;
    b.expected -= action == ASYNC_DROP ? value : 0;
    b.pending -= action == ASYNC_DROP || action == ASYNC_ARRIVE ? value : 0;
    b.bytes_due += action == ASYNC_EXPECT ? value : action == ASYNC_DELIVER ? -value : 0;
    if (b.bits != before.bits && !b.pending && !b.bytes_due) {
        b.phase ^= 1;
        b.pending = b.expected;
        ANNOUNCE(&block->audience, signalled, s, lane, ASYNC_PHASE_ENDS, offset);
    }
    value_store(place, b.bits, 8);
    block->worker->progress |= b.bits != before.bits;
    return before.bits;
}

void run_async(const struct step *s) {
    const struct inst *in = s->in;
    EACH_LANE (lane, s->mask) {
        uint32_t value = (uint32_t)lane_get(s->frame, in->src[0], lane);
        uint8_t *barrier = in->sources > 1 ? barrier_of(s, lane) : NULL;
        uint64_t result = barrier ? use_barrier(s, lane, barrier, value) : 1;
        if (in->sources == 1)
            ANNOUNCE(&s->warp->block->audience, signalled, s, lane, in->mode, value);
        if (in->results)
            lane_set(s->frame, in->dst[0], lane, result);
    }
}
