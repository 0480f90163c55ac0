/* A listener that hashes every event. Linked into the runtime library, it prints at the end the
 * hash, the number of events, and the most workers that a launch had. */
#include "exec/request.h"
#include "front/process/process.h"

#include <inttypes.h>
#include <stdio.h>

struct digest {
    uint64_t hash, events, workers;
};

static void mix_in(struct digest *d, const void *bytes, size_t count) {
    d->hash = (d->hash ^ hash_bytes(bytes, count)) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    d->events++;
}

/* Each event is told from the others by its line here. */
#define HASH(digest, ...)                                                                          \
    mix_in(digest, (uint64_t[]){__LINE__, __VA_ARGS__}, sizeof((uint64_t[]){0, __VA_ARGS__}))
#define HASH_STEP(s, ...) HASH(own->for_block, (s)->warp->number, pc_of(s), (s)->mask, __VA_ARGS__)

static void fold(struct digest *into, const struct digest *part) {
    HASH(into, part->hash);
    into->events += part->events;
    into->workers = MAX(into->workers, part->workers);
}

static void moved(const struct own *own, const struct work *work, const struct move *m) {
    HASH(own->for_sim, work->moment.number, m->to_offset, m->from_offset, m->bytes);
}

static void work_done(const struct own *own, const struct work *work, const struct launch *launch) {
    HASH(own->for_sim, work->kind, work->moment.number, launch ? launch->findings.count : 0);
}

static void freed(const struct own *own, struct allocation *a) {
    HASH(own->for_sim, a->number);
}

static void block_starts(const struct own *own, struct block *block) {
    *(struct digest *)own->for_block = (struct digest){.workers = block->worker_number + 1};
    EACH_WARP (warp, block)
        warp->followers |= 1u << own->slot;
}

static void block_resumes(const struct own *own, struct block *block) {
    HASH(own->for_block, block->number);
}

static enum verdict block_ends(const struct own *own, struct block *block, text_buffer *summary) {
    HASH(own->for_block, block->executed);
    text_append(summary, own->for_block, sizeof(struct digest));
    return GO_ON;
}

static void merge(const struct own *own, uint64_t block, const void *summary, size_t bytes) {
    HASH(own->for_launch, block, bytes);
    fold(own->for_launch, summary);
}

static void launch_ends(const struct own *own, struct launch *launch, bool keep) {
    (void)launch;
    if (keep)
        fold(own->for_sim, own->for_launch);
}

static void instruction(const struct own *own, const struct step *s, uint32_t lanes) {
    HASH_STEP(s, lanes, s->frame->depth);
}

static void ran(const struct own *own, const struct stretch *s) {
    HASH(own->for_block, s->warp->number, s->first, s->end, s->lanes);
}

static enum verdict on_access(const struct own *own, struct request *r) {
    const struct allocation *a = r->object.allocation;
    HASH_STEP(r->step, r->kind, r->mask, r->is_first, a ? a->number : r->object.window, r->first);
    mix_in(own->for_block, r->pattern.steps, sizeof r->pattern.steps);
    return GO_ON;
}

static void missed(const struct own *own, const struct miss *miss) {
    HASH_STEP(miss->request->step, miss->why);
}

static void on_step(const struct own *own, const struct step *s) {
    HASH_STEP(s, 0);
}

static void barrier_opens(const struct own *own, struct block *block, uint32_t id, bool stuck) {
    HASH(own->for_block, id, stuck, block->barriers[id].arrived);
}

static void lanes_met(const struct own *own, const struct meeting *m) {
    HASH_STEP(m->step, m->from_absent, m->members[first_lane(m->step->mask)]);
}

static void bad_members(const struct own *own, const struct step *s, uint32_t lane,
                        uint32_t members, uint32_t missing) {
    HASH_STEP(s, lane, members, missing);
}

static void bad_free(const struct own *own, const struct step *s, uint32_t lane) {
    HASH_STEP(s, lane);
}

static void program_ends(const struct own *own) {
    const struct digest *d = own->for_sim;
    fprintf(stderr, "hash %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", d->hash, d->events, d->workers);
}

static const struct listener hash_listener = {
    .sim_bytes = sizeof(struct digest),
    .launch_bytes = sizeof(struct digest),
    .block_bytes = sizeof(struct digest),
    .moved = moved,
    .work_done = work_done,
    .freed = freed,
    .program_ends = program_ends,
    .merge = merge,
    .launch_ends = launch_ends,
    .block_starts = block_starts,
    .block_resumes = block_resumes,
    .block_ends = block_ends,
    .instruction = instruction,
    .ran = ran,
    .access = {on_access, on_access, on_access, on_access, on_access, on_access},
    .missed = missed,
    .diverged = on_step,
    .fenced = on_step,
    .barrier_reached = on_step,
    .barrier_opens = barrier_opens,
    .lanes_met = lanes_met,
    .bad_members = bad_members,
    .printed = on_step,
    .bad_free = bad_free,
    .exited = on_step,
};

/* This file is linked last, so the simulation has been made. */
__attribute__((constructor)) static void join(void) {
    sim_listen(sim, &hash_listener);
}
