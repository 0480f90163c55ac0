#include "exec/block.h"

#include "exec/barrier.h"
#include "exec/calls.h"
#include "exec/collective.h"
#include "exec/run.h"

struct block *block_new(struct worker *w) {
    const uint32_t *size = w->launch->block;
    struct block *block = xcalloc(1, sizeof *block);
    block->launch = w->launch;
    block->worker_number = w->number;
    block->worker = w;
    block->warps = xcalloc(w->launch->warps, sizeof *block->warps);
    block->shared = xaligned(round_up(w->launch->shared_bytes, CHUNK_BYTES));
    for (uint32_t t = 0; t < w->launch->threads; t++) {
        struct warp *warp = &block->warps[t / LANES];
        warp->block = block;
        warp->number = t / LANES;
        warp->first_thread = t / LANES * LANES;
        warp->thread_index[0][t % LANES] = t % size[0];
        warp->thread_index[1][t % LANES] = t / size[0] % size[1];
        warp->thread_index[2][t % LANES] = t / size[0] / size[1];
    }
    audience_open_block(&block->audience, &w->launch->audience, block);
    return block;
}

void block_free(struct block *block, bool keep) {
    audience_close_block(&block->audience, block, keep);
    EACH_WARP (warp, block)
        frames_release(warp);
    free(block->warps);
    free(block->shared);
    free(block);
}

void block_start(struct block *block, uint64_t number) {
    struct worker *w = block->worker;
    const uint32_t *size = w->launch->grid;
    block->number = number;
    block->index[0] = (uint32_t)(number % size[0]);
    block->index[1] = (uint32_t)(number / size[0] % size[1]);
    block->index[2] = (uint32_t)(number / size[0] / size[1]);
    block->threads_alive = w->launch->threads;
    block->executed = 0;
    memset(block->barriers, 0, sizeof block->barriers);
    memset(block->shared, 0, w->launch->shared_bytes);
    EACH_WARP (warp, block) {
        warp->alive = (uint32_t)low_bits(MIN(LANES, w->launch->threads - warp->first_thread));
        warp->polls = 0;
        warp->followers = 0;
        warp->path_count = 1;
        warp->paths[0] =
            (struct path){.mask = warp->alive, .pc = w->launch->program->routines.at->entry};
    }
    ANNOUNCE(&block->audience, block_starts, block);
}

static bool can_go_on(const struct block *block) {
    EACH_WARP (warp, block)
        for (uint32_t i = 0; i < warp->path_count; i++)
            if (warp->paths[i].state <= YIELDED)
                return true;
    return false;
}

/* A GPU would hang here. After the finding, the threads go on as if the others had come. */
static void break_deadlock(struct block *block) {
    bool freed = false;
    EACH_WARP (warp, block)
        freed |= collectives_resolve(warp, true);
    if (!freed)
        barriers_release(block, true);
}

bool block_run(struct block *block) {
    struct worker *w = block->worker;
    ANNOUNCE(&block->audience, block_resumes, block);
    for (;;) {
        EACH_WARP (warp, block) {
            /* A frame is made late, so that warps without barriers all use the same cached one. */
            if (warp->path_count && !warp->paths[0].frame)
                warp->paths[0].frame =
                    frame_new(&w->frames, w->launch->program->routines.at, NULL, warp->alive);
            warp_run(warp);
            if (w->stopped)
                return false;
        }
        if (!block->threads_alive)
            return true;
        if (barriers_release(block, false) && !w->idle_polls)
            continue;
        if (can_go_on(block))
            return false;
        break_deadlock(block);
    }
}
