/* --workload: which threads wrote, and what the busiest thread, warp and block did. These are sums
 * and maxima, so the blocks' order does not matter. */
#include "exec/request.h"

struct thread_work {
    uint64_t amounts[EFFORT_COUNT];
    bool strayed; /* it stored a value whose index is not its own number in the grid */
};

struct work_so_far {
    struct thread_work *threads; /* of the running block */
    struct workload ended;       /* of the blocks that this state has served */
};

static bool launch_starts(const struct own *own, struct launch *launch) {
    (void)launch;
    return own->sim->settings.workload;
}

static void block_made(const struct own *own, struct block *block) {
    struct work_so_far *work = own->for_block;
    work->threads = xcalloc(block->launch->threads, sizeof *work->threads);
}

static void block_starts(const struct own *own, struct block *block) {
    struct work_so_far *work = own->for_block;
    memset(work->threads, 0, block->launch->threads * sizeof *work->threads);
}

static struct thread_work *lanes_of(const struct own *own, const struct warp *warp) {
    return ((struct work_so_far *)own->for_block)->threads + warp->first_thread;
}

static void charge(struct thread_work *lanes, uint32_t mask, enum effort effort, uint32_t amount) {
    EACH_LANE (lane, mask)
        lanes[lane].amounts[effort] += amount;
}

static void ran(const struct own *own, const struct stretch *s) {
    charge(lanes_of(own, s->warp), s->lanes, EFFORT_instructions, s->end - s->first);
}

static enum verdict global_read(const struct own *own, struct request *r) {
    if (r->object.allocation->origin != FROM_CONSTANT)
        charge(lanes_of(own, r->step->warp), r->mask, EFFORT_ld_bytes, r->bytes);
    return GO_ON;
}

static enum verdict shared_read(const struct own *own, struct request *r) {
    charge(lanes_of(own, r->step->warp), r->mask, EFFORT_shared_ld_bytes, r->bytes);
    return GO_ON;
}

static enum verdict global_write(const struct own *own, struct request *r) {
    struct thread_work *lanes = lanes_of(own, r->step->warp);
    uint64_t first = r->block->number * r->block->launch->threads + r->step->warp->first_thread;
    EACH_LANE (lane, r->mask) {
        lanes[lane].amounts[EFFORT_st_bytes] += r->bytes;
        lanes[lane].strayed |= offset_of(r, lane) != (first + lane) * r->bytes;
    }
    return GO_ON;
}

static void keep_most(uint64_t *most, const uint64_t *amounts) {
    for (int effort = 0; effort < EFFORT_COUNT; effort++)
        most[effort] = MAX(most[effort], amounts[effort]);
}

static void add(uint64_t *sum, const uint64_t *amounts) {
    for (int effort = 0; effort < EFFORT_COUNT; effort++)
        sum[effort] += amounts[effort];
}

static void join(struct workload *all, const struct workload *part) {
    if (part->writing_blocks && (!all->writing_blocks || part->first_writer < all->first_writer))
        all->first_writer = part->first_writer;
    all->writing_blocks += part->writing_blocks;
    all->writing_threads += part->writing_threads;
    all->threads_in_place += part->threads_in_place;
    keep_most(all->thread, part->thread);
    keep_most(all->warp, part->warp);
    keep_most(all->block, part->block);
}

static enum verdict block_ends(const struct own *own, struct block *block, text_buffer *summary) {
    (void)summary;
    struct workload load = {.first_writer = block->number};
    EACH_WARP (warp, block) {
        const struct thread_work *lanes = lanes_of(own, warp);
        uint32_t count = MIN(LANES, block->launch->threads - warp->first_thread);
        uint64_t of_warp[EFFORT_COUNT] = {0};
        for (const struct thread_work *thread = lanes; thread < lanes + count; thread++) {
            bool wrote = thread->amounts[EFFORT_st_bytes];
            load.writing_threads += wrote;
            load.threads_in_place += wrote && !thread->strayed;
            keep_most(load.thread, thread->amounts);
            add(of_warp, thread->amounts);
        }
        keep_most(load.warp, of_warp);
        add(load.block, of_warp);
    }
    load.writing_blocks = load.writing_threads > 0;
    join(&((struct work_so_far *)own->for_block)->ended, &load);
    return GO_ON;
}

static void block_dropped(const struct own *own, struct block *block, bool keep) {
    struct work_so_far *work = own->for_block;
    if (keep)
        join(&block->launch->workload, &work->ended);
    free(work->threads);
}

const struct listener workload_listener = {
    .block_bytes = sizeof(struct work_so_far),
    .launch_starts = launch_starts,
    .block_made = block_made,
    .block_starts = block_starts,
    .ran = ran,
    .access =
        {[GLOBAL_READ] = global_read, [GLOBAL_WRITE] = global_write, [SHARED_READ] = shared_read},
    .block_ends = block_ends,
    .block_dropped = block_dropped,
};
