#include "schedule/outputs.h"

#include "exec/request.h"

enum { REGION_BYTES = 32 << 10, REGION_CHUNKS = REGION_BYTES / CHUNK_BYTES, ADDS = 1 };

/* What one worker stored to a few pages or, with ADDS in the key, summed there by atomics. */
struct region {
    uint64_t key;
    struct bytes chunks[REGION_CHUNKS];
};

/* One for each worker. They serve launch after launch, since fresh memory is slow to touch. */
struct written {
    struct map by_key;
    VEC(struct region) regions;
};

struct outputs {
    struct written *workers[MAX_WORKERS];
};

/* Of a read and a write of one allocation, whichever comes second ends the attempt. Its note has
 * the attempts that last read and wrote it. */
static enum verdict note_use(const struct own *own, struct request *r) {
    uint64_t *last_use = note_on(own, r->object.allocation, 2 * sizeof *last_use);
    uint64_t attempt = r->block->launch->attempt;
    if (!last_use)
        return START_AGAIN;
    if (__atomic_load_n(&last_use[r->writes], __ATOMIC_RELAXED) == attempt)
        return GO_ON;
    __atomic_store_n(&last_use[r->writes], attempt, __ATOMIC_SEQ_CST);
    return __atomic_load_n(&last_use[!r->writes], __ATOMIC_SEQ_CST) == attempt ? START_AGAIN
                                                                               : GO_ON;
}

static enum verdict global_write(const struct own *own, struct request *r) {
    struct written *written = ((struct outputs *)own->for_sim)->workers[r->block->worker_number];
    /* With checks, footprint.c notices two blocks that write one byte. */
    for (uint32_t left = own->sim->settings.check ? 0 : r->mask; left;) {
        struct run run = next_run(r, &left, 0);
        uint64_t key = (uint64_t)r->object.allocation->number << 32 |
                       run.start / REGION_BYTES << 1 | r->reads * ADDS;
        uint64_t *known = map_at(&written->by_key, key);
        if (!*known)
            *known = 1 + PUSH(written->regions, (struct region){.key = key});
        struct region *region = &written->regions.at[*known - 1];
        bytes_add_run(&region->chunks[run.start / CHUNK_BYTES % REGION_CHUNKS], r, run);
    }
    return note_use(own, r);
}

static bool overlap(const struct region *a, const struct region *b) {
    for (size_t i = 0; b && i < REGION_CHUNKS; i++)
        if (bytes_any(bytes_and(a->chunks[i], b->chunks[i])))
            return true;
    return false;
}

/* `all` has the first region of each key, into which the later ones are merged. */
static bool merge(struct map *all, struct region *region) {
    const struct region *other_kind = (const struct region *)map_get(all, region->key ^ ADDS);
    struct region *first = (struct region *)map_get(all, region->key);
    bool met = overlap(region, other_kind) || (!(region->key & ADDS) && overlap(region, first));
    if (!first)
        *map_at(all, region->key) = (uintptr_t)region;
    for (size_t i = 0; first && i < REGION_CHUNKS; i++)
        first->chunks[i] = bytes_or(first->chunks[i], region->chunks[i]);
    return !met;
}

static enum verdict blocks_done(const struct own *own, struct launch *launch) {
    (void)launch;
    struct outputs *outputs = own->for_sim;
    struct map all = {0};
    bool apart = true;
    for (size_t i = 0; i < MAX_WORKERS && outputs->workers[i]; i++) {
        EACH (region, outputs->workers[i]->regions)
            apart &= merge(&all, region);
        outputs->workers[i]->regions.count = 0;
        map_clear(&outputs->workers[i]->by_key);
    }
    map_free(&all);
    return apart ? GO_ON : START_AGAIN;
}

static bool launch_starts(const struct own *own, struct launch *launch) {
    (void)own;
    return launch->schedule == SCHEDULE_OUTPUTS_APART;
}

static void block_made(const struct own *own, struct block *block) {
    struct written **written = &((struct outputs *)own->for_sim)->workers[block->worker_number];
    if (!*written)
        *written = xcalloc(1, sizeof **written);
}

static void sim_ends(const struct own *own) {
    struct outputs *outputs = own->for_sim;
    for (size_t i = 0; i < MAX_WORKERS && outputs->workers[i]; i++) {
        map_free(&outputs->workers[i]->by_key);
        RELEASE(outputs->workers[i]->regions);
        free(outputs->workers[i]);
    }
}

const struct listener outputs_listener = {
    .sim_bytes = sizeof(struct outputs),
    .launch_starts = launch_starts,
    .block_made = block_made,
    .access = {[GLOBAL_READ] = note_use, [GLOBAL_WRITE] = global_write},
    .blocks_done = blocks_done,
    .sim_ends = sim_ends,
};
