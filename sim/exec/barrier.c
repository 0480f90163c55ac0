#include "exec/barrier.h"

static bool is_complete(const struct block *block, const struct barrier *barrier) {
    uint32_t needed = barrier->expected ? barrier->expected : block->threads_alive;
    return barrier->arrived && barrier->arrived >= MIN(needed, block->threads_alive);
}

static void release(struct block *block, uint32_t id, bool stuck) {
    const struct inst *code = block->launch->program->code.at;
    struct barrier barrier = block->barriers[id];
    ANNOUNCE(&block->audience, barrier_opens, block, id, stuck);
    EACH_WARP (warp, block) {
        EACH_PATH (path, warp) {
            if (path->state != AT_BARRIER || path->barrier != id)
                continue;
            const struct inst *in = &code[path->pc++];
            uint32_t result = in->combiner == BY_POPC  ? barrier.votes
                              : in->combiner == BY_AND ? barrier.votes == barrier.arrived
                                                       : barrier.votes != 0;
            EACH_LANE (lane, in->results ? path->mask : 0)
                lane_set(path->frame, in->dst[0], lane, result);
            path->state = RUNNABLE;
        }
    }
    block->barriers[id] = (struct barrier){0};
}

void barrier_arrive(const struct step *s, struct path *path) {
    struct warp *warp = s->warp;
    const struct inst *in = s->in;
    uint32_t lane = first_lane(path->mask);
    uint32_t id = (uint32_t)lane_get(path->frame, in->src[0], lane) % BARRIERS;
    struct barrier *barrier = &warp->block->barriers[id];
    ANNOUNCE(&warp->block->audience, barrier_reached, s);
    barrier->arrived += count_lanes(path->mask);
    if (in->results)
        barrier->votes +=
            count_lanes(path->mask & lanes_where(path->frame, in->src[in->sources - 1]));
    path->barrier = id;
    if (in->mode == MODE_ARRIVE)
        path->pc++;
    else
        path->state = AT_BARRIER;
    if (is_counted_barrier(in)) {
        barrier->expected = (uint32_t)lane_get(path->frame, in->src[1], lane);
        if (is_complete(warp->block, barrier))
            release(warp->block, id, false);
    }
}

bool barriers_release(struct block *block, bool force) {
    bool released = false;
    for (uint32_t id = 0; id < BARRIERS; id++) {
        if (is_complete(block, &block->barriers[id]) || (force && block->barriers[id].arrived)) {
            release(block, id, force);
            released = true;
        }
    }
    return released;
}
