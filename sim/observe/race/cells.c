/* Neighbouring threads mostly touch neighbouring bytes, so each stamp differs from the one a word
 * before it by the same step. Packed, a chunk is a list of steps and how often each repeats. */
#include "observe/race/cells.h"

enum {
    MAX_OPEN = 4096,
    MAX_PACKINGS = 16, /* a chunk that keeps coming back is cheaper left open */
    BYTE_STAMPS = STAMPS * CHUNK_BYTES,
};

static uint64_t word_before(const uint64_t *stamps, size_t i) {
    return i < 4 ? 0 : stamps[i - 4];
}

/* Stamps that follow no pattern do not fit, and stay as they are. */
static void pack(struct cells *cells) {
    size_t count = 0;
    for (size_t i = 0; i < BYTE_STAMPS; i++) {
        uint64_t step = cells->bytes[i] - word_before(cells->bytes, i);
        if (count && step == cells->runs[count - 1].step)
            cells->runs[count - 1].count++;
        else if (count < COUNT(cells->runs))
            cells->runs[count++] = (struct packed_run){step, 1};
        else
            return;
    }
    free(cells->bytes);
    cells->bytes = NULL;
    cells->times_packed++;
}

static void unpack(struct cells *cells) {
    const struct packed_run *run = cells->runs;
    for (size_t i = 0; i < BYTE_STAMPS; run++)
        for (size_t end = i + run->count; i < end; i++)
            cells->bytes[i] = word_before(cells->bytes, i) + run->step;
}

static void split_words(struct cells *cells) {
    for (size_t i = 0; i < BYTE_STAMPS; i++)
        cells->bytes[i] = cells->words[i / CHUNK_BYTES][i % CHUNK_BYTES / 4];
}

void cells_open(struct cells *cells, struct open_cells *open) {
    if (open && cells->times_packed < MAX_PACKINGS) {
        if (open->ring.count < MAX_OPEN) {
            PUSH(open->ring, cells);
        } else {
            pack(open->ring.at[open->oldest]);
            open->ring.at[open->oldest] = cells;
            open->oldest = (open->oldest + 1) % MAX_OPEN;
        }
    }
    cells->bytes = xcalloc(BYTE_STAMPS, sizeof *cells->bytes);
    (cells->times_packed ? unpack : split_words)(cells);
}
