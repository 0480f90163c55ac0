/* A warp's load, store or atomic, as listeners see it. */
#ifndef WARPSIM_EXEC_REQUEST_H
#define WARPSIM_EXEC_REQUEST_H

#include "exec/object.h"

/* The lanes of one instruction that fall inside one object. An instruction's next request mostly
 * has the same object and pattern, so each is kept to be used again. */
struct request {
    _Alignas(64) struct pattern pattern;
    const struct step *step;
    const struct inst *in;
    const struct block *block;
    struct object object;
    uint32_t mask, bytes;
    uint32_t first; /* the offset of the first active lane */
    /* For observe/traffic.h: what the pattern costs, or -1 while it is new, and where it then
     * began. */
    int32_t cost;
    uint32_t cost_at;
    uint64_t pattern_number; /* no other pattern of this worker has it */
    enum access_kind kind;
    bool is_first; /* false for the further objects of an instruction whose lanes touch several */
    bool reads, writes;
    bool is_simple_load; /* of whole registers, with no part in synchronisation */
};

static inline uint32_t offset_of(const struct request *r, uint32_t lane) {
    return r->first + (uint32_t)r->pattern.steps[lane];
}

static inline uint32_t start_of(const struct request *r) {
    return r->first + (uint32_t)r->pattern.lowest;
}

static inline uint32_t end_of(const struct request *r) {
    return r->first + (uint32_t)r->pattern.highest + r->bytes;
}

/* Where a shared variable starts in its block's memory. */
static inline uint32_t shared_offset(const struct request *r) {
    return (uint32_t)(r->object.data - r->block->shared);
}

/* Lanes whose values follow each other within one chunk. */
struct run {
    uint32_t lane, count, start;
};

/* Takes the next run out of `*left`. Chunks are counted from `skew` bytes before the object. */
static inline struct run next_run(const struct request *r, uint32_t *left, uint32_t skew) {
    uint32_t lane = first_lane(*left), start = offset_of(r, lane) + skew;
    uint32_t count = 1 + first_lane(~((r->pattern.follows & *left) >> lane >> 1));
    uint32_t room = (CHUNK_BYTES - start % CHUNK_BYTES + r->bytes - 1) >> first_lane(r->bytes);
    count = MIN(count, room);
    *left &= ~(uint32_t)low_bits(lane + count);
    return (struct run){lane, count, start};
}

/* A run's bytes in its chunk. */
static inline void bytes_add_run(struct bytes *set, const struct request *r, struct run run) {
    if (run.count == 1)
        bytes_set(set, run.start, r->bytes);
    else
        bytes_set_range(set, run.start % CHUNK_BYTES, run.count * r->bytes);
}

/* Whether the lanes cover all from the start to the end, in order. */
static inline bool is_packed(const struct request *r) {
    return (r->pattern.follows | r->pattern.repeats) == r->mask;
}

/* One lane's access that fits no object. It is skipped, and a load gives 0. */
struct miss {
    const struct request *request;
    uint64_t address;
    enum {
        MISS_STRAY,     /* near no object */
        MISS_FREED,     /* the launch goes on */
        MISS_CONSTANT,  /* a write */
        MISS_ELSEWHERE, /* on another device, without peer access */
        MISS_MISALIGNED,
        MISS_OVERRUN /* the launch goes on if it is near */
    } why;
};

#endif
