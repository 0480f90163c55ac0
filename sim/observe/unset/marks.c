#include "observe/unset/marks.h"

#include "machine/chunk.h"

enum { NARROW_REACH = 16, SMALL_ALLOCATION = 4096 };

static bool holds_mark(const struct allocation *a, uint64_t offset) {
    return offset < round_up(a->bytes, CHUNK_BYTES) &&
           value_load(a->data + offset, MARK_BYTES) == UNSET_MARK;
}

/* Among millions of random words, one may equal the mark. */
static bool is_unset(const struct allocation *a, uint64_t offset) {
    return holds_mark(a, offset) &&
           (a->bytes <= SMALL_ALLOCATION || holds_mark(a, offset + MARK_BYTES) ||
            holds_mark(a, offset - MARK_BYTES));
}

struct slice marks_around(uint32_t offset, uint32_t allocation_bytes) {
    uint32_t word = offset - offset % MARK_BYTES, start = word - MIN(word, NARROW_REACH);
    uint32_t end = MIN(word + NARROW_REACH, allocation_bytes - allocation_bytes % MARK_BYTES);
    return (struct slice){start, allocation_bytes < NARROW_REACH ? 0 : end - start};
}

uint32_t marks_written(const struct allocation *a, uint32_t offset, uint32_t size, uint32_t bytes) {
    uint32_t all = (1u << bytes) - 1, written = all;
    if (size >= MARK_BYTES) {
        for (uint32_t i = 0; i < bytes; i += MARK_BYTES)
            written &= is_unset(a, offset + i) ? ~(uint32_t)(low_bits(MARK_BYTES) << i) : all;
        return written;
    }
    if (!holds_mark(a, offset - offset % MARK_BYTES))
        return all;
    struct slice near = marks_around(offset, (uint32_t)a->bytes);
    for (uint32_t i = 0; i < near.bytes; i += MARK_BYTES)
        if (!holds_mark(a, near.offset + i))
            return all;
    return near.bytes ? 0 : all;
}

uint64_t marks_next(const struct allocation *a, uint64_t start, uint64_t end) {
    for (uint64_t at = round_up(start, MARK_BYTES); at + MARK_BYTES <= end; at += MARK_BYTES)
        if (value_load(a->data + at, MARK_BYTES) == UNSET_MARK && is_unset(a, at))
            return at;
    return end;
}
