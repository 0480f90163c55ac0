/* Memory is tracked in chunks of 256 bytes, with one bit for each byte. */
#ifndef WARPSIM_CHUNK_H
#define WARPSIM_CHUNK_H

#include "base/util.h"

enum { CHUNK_BYTES = 256, CHUNK_WORDS = CHUNK_BYTES / 64 };

struct bytes {
    uint64_t bits[CHUNK_WORDS];
};

static inline size_t chunks_in(uint64_t bytes) {
    return (bytes + CHUNK_BYTES - 1) / CHUNK_BYTES;
}

/* The part of [start, end) that lies in a chunk. */
static inline struct bytes bytes_between(uint64_t chunk, uint64_t start, uint64_t end) {
    struct bytes set;
    for (unsigned i = 0; i < CHUNK_WORDS; i++) {
        uint64_t base = chunk * CHUNK_BYTES + 64 * i;
        uint64_t below_start = start > base ? low_bits((unsigned)MIN(start - base, 64)) : 0;
        set.bits[i] = end > base ? low_bits((unsigned)MIN(end - base, 64)) & ~below_start : 0;
    }
    return set;
}

/* These two take an aligned value of at most 16 bytes. */
static inline void bytes_set(struct bytes *set, uint32_t offset, uint32_t count) {
    set->bits[offset / 64 % CHUNK_WORDS] |= ((UINT64_C(1) << count) - 1) << offset % 64;
}

static inline uint32_t bytes_get(const struct bytes *set, uint32_t offset, uint32_t count) {
    return (uint32_t)(set->bits[offset / 64 % CHUNK_WORDS] >> offset % 64) & ((1u << count) - 1);
}

static inline void bytes_set_range(struct bytes *set, uint32_t start, uint32_t count) {
    uint32_t last = MIN(start + count, CHUNK_BYTES) - 1;
    uint64_t bits = UINT64_MAX << start % 64;
    for (uint32_t i = start / 64; i < last / 64; i++, bits = UINT64_MAX)
        set->bits[i] |= bits;
    set->bits[last / 64] |= bits & UINT64_MAX >> (63 - last % 64);
}

/* Whether any bit from `start` up to `end` is clear in an array of sets. */
static inline bool bytes_lack(const struct bytes *sets, uint32_t start, uint32_t end) {
    const uint64_t *words = (const uint64_t *)sets;
    uint64_t wanted = UINT64_MAX << start % 64, missing = 0;
    uint32_t last = end - 1;
    for (uint32_t i = start / 64; i < last / 64; i++, wanted = UINT64_MAX)
        missing |= wanted & ~words[i];
    return missing | (wanted & UINT64_MAX >> (63 - last % 64) & ~words[last / 64]);
}

#define BYTES_OPERATION(name, expression)                                                          \
    static inline struct bytes name(struct bytes a, struct bytes b) {                              \
        for (unsigned i = 0; i < CHUNK_WORDS; i++)                                                 \
            a.bits[i] = (expression);                                                              \
        return a;                                                                                  \
    }
BYTES_OPERATION(bytes_or, a.bits[i] | b.bits[i])
BYTES_OPERATION(bytes_and, a.bits[i] & b.bits[i])
BYTES_OPERATION(bytes_without, a.bits[i] & ~b.bits[i])

static inline bool bytes_any(struct bytes set) {
    return set.bits[0] | set.bits[1] | set.bits[2] | set.bits[3];
}

static inline uint32_t bytes_first(struct bytes set) {
    uint32_t i = 0;
    while (!set.bits[i])
        i++;
    return 64 * i + (uint32_t)__builtin_ctzll(set.bits[i]);
}

/* What a block or a launch did to a chunk. `added` is for atomic sums, whose order is free. */
struct footprint {
    struct bytes read, written, added;
    uint32_t read_line, write_line;
};

#endif
