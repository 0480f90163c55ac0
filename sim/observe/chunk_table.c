#include "observe/chunk_table.h"

struct chunk_name *chunk_table_look_up(struct chunk_table *table, struct chunk_name name) {
    uint64_t *known = map_at(&table->by_name, (uint64_t)name.allocation->number << 32 | name.index);
    if (!*known) {
        if (table->count == table->slabs.count * CHUNKS_PER_SLAB)
            PUSH(table->slabs, xcalloc(CHUNKS_PER_SLAB, table->record_bytes));
        struct chunk_name *record = chunk_table_at(table, table->count++);
        *record = name;
        *known = (uintptr_t)record;
    }
    return (struct chunk_name *)*known;
}

void chunk_table_clear(struct chunk_table *table) {
    table->count = 0;
    map_clear(&table->by_name);
    memset(table->recent, 0, sizeof table->recent);
}

void chunk_table_free(struct chunk_table *table) {
    EACH (slab, table->slabs)
        free(*slab);
    RELEASE(table->slabs);
    map_free(&table->by_name);
}
