/* Where the race check keeps a chunk's past accesses, each packed into a 64-bit stamp. */
#ifndef WARPSIM_CELLS_H
#define WARPSIM_CELLS_H

#include "machine/chunk.h"

/* For each word or byte: the last plain write, and two of the reads and atomics since. That is
 * enough to meet nearly any racing write with an access from another thread. */
enum { LAST_WRITE, FIRST_OTHER, SECOND_OTHER, STAMPS };

/* A chunk is watched by the word until something narrower is written, and then by the byte. That
 * takes four times the room, so a chunk that has had its turn is packed into its unused words. */
struct cells {
    uint64_t *bytes;       /* [STAMPS][CHUNK_BYTES], unless watched by the word or packed */
    uint32_t times_packed; /* with no `bytes`, any but 0 means that it is packed now */
    union {
        uint64_t words[STAMPS][CHUNK_BYTES / 4];
        struct packed_run {
            uint64_t step, count;
        } runs[STAMPS * CHUNK_BYTES / 8];
    };
};

/* The chunks that were opened last. */
struct open_cells {
    VEC(struct cells *) ring;
    size_t oldest;
};

/* Gives a chunk its `bytes`, and may pack another of `open`, which can be NULL. */
void cells_open(struct cells *cells, struct open_cells *open);

#endif
