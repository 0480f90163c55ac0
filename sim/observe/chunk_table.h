/* A record for each chunk of global memory that has been touched. */
#ifndef WARPSIM_OBSERVE_CHUNK_TABLE_H
#define WARPSIM_OBSERVE_CHUNK_TABLE_H

#include "machine/chunk.h"
#include "machine/memory.h"

enum { RECENT_CHUNKS = 16, CHUNKS_PER_SLAB = 16 };

/* The start of each record. */
struct chunk_name {
    struct allocation *allocation;
    uint32_t index;
};

struct chunk_table {
    size_t record_bytes, count;
    struct map by_name;
    struct chunk_name *recent[RECENT_CHUNKS];
    VEC(uint8_t *) slabs;
};

/* Records are numbered in the order in which they were first asked for. */
static inline void *chunk_table_at(const struct chunk_table *table, size_t number) {
    return table->slabs.at[number / CHUNKS_PER_SLAB] +
           number % CHUNKS_PER_SLAB * table->record_bytes;
}

struct chunk_name *chunk_table_look_up(struct chunk_table *table, struct chunk_name name);

/* A new record is zeroed or, after chunk_table_clear, holds what an earlier one left there. */
static inline void *chunk_table_find(struct chunk_table *table, struct allocation *a,
                                     uint32_t index) {
    struct chunk_name **recent = &table->recent[(index + 5 * a->number) % RECENT_CHUNKS];
    if (!*recent || (*recent)->index != index || (*recent)->allocation != a)
        *recent = chunk_table_look_up(table, (struct chunk_name){a, index});
    return *recent;
}

void chunk_table_clear(struct chunk_table *table);
void chunk_table_free(struct chunk_table *table);

#endif
