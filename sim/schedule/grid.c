#include "schedule/grid.h"

#include "exec/block.h"
#include "exec/report.h"
#include "exec/request.h"
#include "schedule/merge.h"

#include <sched.h>
#include <signal.h>

enum { SPREAD_AFTER = 20000, MAX_BATCH = 256, STACK_BYTES = 256 << 10, MAX_IDLE_POLLS = 1 << 19 };
enum { MAX_RESIDENT_BLOCKS = 256 };
enum { SAMPLED_PARTS = 8, FEWEST_SAMPLED = 6 };

/* A host thread. The first is the caller's own; others start once there is enough work. */
struct thread {
    struct worker worker;
    struct grid *grid;
    VEC(struct block *) blocks;
    text_buffer summaries;
    uint64_t stalled_state; /* a hash of the registers when its threads last seemed stuck */
    pthread_t id;
};

struct grid {
    struct launch *launch;
    _Atomic uint64_t next_block;
    struct merger merger;
    struct thread *threads;
    int thread_count, threads_started;
    cpu_set_t cores; /* on which they may run */
};

static struct block *add_block(struct thread *thread) {
    PUSH(thread->blocks, block_new(&thread->worker));
    return LAST(thread->blocks);
}

static void stop_blocks_from(struct launch *launch, uint64_t block) {
    uint64_t old = atomic_load(&launch->stop_from);
    while (block < old && !atomic_compare_exchange_weak(&launch->stop_from, &old, block))
        continue;
}

/* A loop that counts its turns is not waiting, however little it changes in memory. */
static bool registers_changed(struct thread *thread) {
    uint64_t before = thread->stalled_state, state = 0;
    EACH (block, thread->blocks)
        EACH_WARP (warp, *block)
            EACH_PATH (path, warp)
                for (const struct frame *f = path->mask ? path->frame : NULL; f; f = f->caller)
                    state += hash_bytes(f->rows[0], f->routine->register_bytes);
    thread->stalled_state = state;
    return state != before;
}

static void check_stall(struct thread *thread, struct block *block) {
    struct worker *w = &thread->worker;
    if (w->progress)
        w->idle_polls = w->progress = 0;
    if (w->idle_polls < MAX_IDLE_POLLS || !in_fixed_order(w))
        return;
    if (registers_changed(thread)) {
        w->idle_polls = MAX_IDLE_POLLS - MAX_IDLE_POLLS / 8;
        return;
    }
    const struct warp *warp = block->warps;
    const struct path *waiting = NULL;
    EACH_WARP (other, block) {
        for (uint32_t i = 0; i < other->path_count; i++) {
            if (!waiting || (other->paths[i].state == YIELDED && waiting->state != YIELDED)) {
                waiting = &other->paths[i];
                warp = other;
            }
        }
    }
    if (!waiting)
        return;
    finding_fix(report_at(block, KIND_DEADLOCK, w->launch->program->code.at[waiting->pc].line,
                          "%s waits in this loop for a value that no running thread will write",
                          lane_name(warp, first_lane(waiting->mask)).text),
                "Check that every lock is released and every flag set. A kernel cannot count on "
                "all its blocks, another kernel or the host running at the same time.");
    worker_fails(w, FAULT_FATAL);
}

/* False if the worker has stopped. */
static bool run_alone(struct thread *thread, struct block *block, uint64_t number) {
    struct worker *w = &thread->worker;
    w->idle_polls = w->last_polled = w->progress = 0; /* or the block before would show */
    block_start(block, number);
    while (!w->stopped && !block_run(block))
        if (!w->stopped)
            check_stall(thread, block);
    if (!w->stopped)
        worker_obeys(w, merger_summarise(block, &thread->summaries));
    if (w->stopped)
        return false;
    if (block->executed > w->busy_after)
        w->on_busy(w);
    else
        w->busy_after -= block->executed;
    return true;
}

static void run_side_by_side(struct thread *thread) {
    struct grid *grid = thread->grid;
    struct block *block = add_block(thread);
    uint64_t blocks = grid->launch->blocks;
    uint64_t batch = MIN(blocks / (16 * (uint64_t)grid->thread_count) + 1, MAX_BATCH);
    for (uint64_t first; (first = atomic_fetch_add(&grid->next_block, batch)) < blocks;) {
        uint64_t end = MIN(first + batch, blocks);
        for (uint64_t number = first; number < end; number++) {
            block->next_follows = number + 1 < end;
            if (!run_alone(thread, block, number))
                return;
        }
        merger_add(&grid->merger, first, end, &thread->summaries);
    }
}

/* One block at a time. Another becomes resident only when all that are seem to wait for it. */
static void run_in_order(struct thread *thread) {
    struct worker *w = &thread->worker;
    uint64_t next = 0;
    size_t resident = 0;
    while (!w->stopped && (resident || next < w->launch->blocks)) {
        bool stalled = w->idle_polls && !w->progress && resident < MAX_RESIDENT_BLOCKS;
        if (resident)
            check_stall(thread, thread->blocks.at[0]);
        if ((!resident || stalled) && next < w->launch->blocks) {
            block_start(resident < thread->blocks.count ? thread->blocks.at[resident]
                                                        : add_block(thread),
                        next++);
            w->last_polled = resident++ ? w->last_polled : 0;
            w->idle_polls = w->progress = 0;
        }
        for (size_t i = 0; i < resident && !w->stopped; i++) {
            struct block *block = thread->blocks.at[i];
            if (block_run(block)) {
                merger_summarise(block, &thread->summaries);
                merger_add(&thread->grid->merger, block->number, block->number + 1,
                           &thread->summaries);
                thread->blocks.at[i--] = thread->blocks.at[--resident];
                thread->blocks.at[resident] = block;
            }
        }
    }
}

static void refuse_to_sample(struct worker *w, struct block *block) {
    finding_fix(report_at(block, KIND_UNSUPPORTED, 0,
                          "--sample cannot time a launch whose blocks wait for each other"),
                "Run it without --sample, at a smaller size.");
    worker_fails(w, FAULT_FATAL);
}

/* Runs the first blocks of each of several even parts of the grid, until each has had its share of
 * a budget. A launch within the budget is run whole. */
static void run_samples(struct thread *thread) {
    struct worker *w = &thread->worker;
    struct launch *launch = w->launch;
    struct block *block = add_block(thread);
    uint64_t merged = 0, spent = 0, share = launch->sim->settings.sample_budget / SAMPLED_PARTS;
    launch->blocks_run = 0;
    for (uint64_t part = 1; part <= SAMPLED_PARTS && !w->stopped; part++) {
        uint64_t first = launch->blocks / SAMPLED_PARTS * (part - 1);
        uint64_t end =
            part < SAMPLED_PARTS ? first + launch->blocks / SAMPLED_PARTS : launch->blocks;
        uint64_t allowed = MAX(part * share, spent + share / 2);
        for (uint64_t number = first;
             number < end && (number < first + FEWEST_SAMPLED || spent < allowed); number++) {
            w->idle_polls = w->last_polled = w->progress = 0;
            block_start(block, number);
            while (!w->stopped && !block_run(block)) {
                if (!w->stopped && !w->progress && w->idle_polls >= MAX_IDLE_POLLS)
                    refuse_to_sample(w, block);
                if (w->progress)
                    w->idle_polls = w->progress = 0;
            }
            if (w->stopped)
                return;
            merger_summarise(block, &thread->summaries);
            merger_add(&thread->grid->merger, merged, number + 1, &thread->summaries);
            merged = number + 1;
            spent += block->executed;
            launch->blocks_run++;
        }
    }
}

static void work(struct thread *thread) {
    struct worker *w = &thread->worker;
    struct launch *launch = w->launch;
    size_t request_bytes = launch->program->request_slots * sizeof *w->requests;
    w->requests = memset(xaligned(request_bytes), 0, request_bytes);
    w->stages = launch->program->matrices.count ? xaligned(2 * sizeof *w->stages) : NULL;
    w->frames = frame_pool_new(launch->program, launch->sim->settings.vectors);
    if (launch->sim->settings.sample)
        run_samples(thread);
    else
        (is_side_by_side(launch) ? run_side_by_side : run_in_order)(thread);
    if (w->start_again || w->fault)
        stop_blocks_from(launch, w->start_again ? 0 : w->fault_block);
}

static void *work_anywhere(void *thread) {
    const struct grid *grid = ((struct thread *)thread)->grid;
    sched_setaffinity(0, sizeof grid->cores, &grid->cores);
    work(thread);
    return NULL;
}

/* Linux often starts a thread on its maker's core, and takes milliseconds to move it. */
static void start_elsewhere(struct grid *grid, pthread_attr_t *attributes) {
    int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof grid->cores, &grid->cores))
        return;
    cpu_set_t others = grid->cores;
    CPU_CLR(here, &others);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

static void start_other_threads(struct worker *w) {
    struct grid *grid = ((struct thread *)w)->grid;
    sigset_t all, before;
    pthread_attr_t attributes;
    w->busy_after = UINT64_MAX;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    start_elsewhere(grid, &attributes);
    for (struct thread *other = grid->threads + 1; other < grid->threads + grid->thread_count;
         other++) {
        if (pthread_create(&other->id, &attributes, work_anywhere, other))
            break;
        grid->threads_started++;
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void run_threads(struct grid *grid) {
    struct launch *launch = grid->launch;
    grid->thread_count = is_side_by_side(launch)
                             ? (int)MIN((uint64_t)launch->sim->settings.workers, launch->blocks)
                             : 1;
    grid->threads = xcalloc((size_t)grid->thread_count, sizeof *grid->threads);
    grid->threads_started = 1;
    for (int i = 0; i < grid->thread_count; i++)
        grid->threads[i] = (struct thread){.grid = grid,
                                           .worker = {.launch = launch,
                                                      .number = (uint32_t)i,
                                                      .busy_after = i ? UINT64_MAX : SPREAD_AFTER,
                                                      .on_busy = start_other_threads}};
    work(grid->threads);
    for (int i = 1; i < grid->threads_started; i++)
        pthread_join(grid->threads[i].id, NULL);
}

/* Each worker took its blocks in rising order, so this is a merge. */
static void gather_output(struct grid *grid) {
    size_t taken[MAX_WORKERS] = {0};
    for (;;) {
        const struct printed *next = NULL;
        int from = 0;
        for (int i = 0; i < grid->threads_started; i++) {
            const struct worker *w = &grid->threads[i].worker;
            if (taken[i] < w->printed.count &&
                (!next || w->printed.at[taken[i]].block < next->block)) {
                next = &w->printed.at[taken[i]];
                from = i;
            }
        }
        if (!next)
            return;
        text_append(&grid->launch->output, next->text, strlen(next->text));
        taken[from]++;
    }
}

/* That of the first block which had one. */
static void gather_fault(const struct grid *grid) {
    const struct worker *first = NULL;
    for (const struct thread *thread = grid->threads;
         thread < grid->threads + grid->threads_started; thread++)
        if (thread->worker.fault && (!first || thread->worker.fault_block < first->fault_block))
            first = &thread->worker;
    if (!first)
        return;
    grid->launch->fault = first->fault;
    if (is_side_by_side(grid->launch))
        PUSH(grid->launch->findings, first->last_words);
}

static void thread_free(struct thread *thread, bool keep) {
    EACH (block, thread->blocks)
        block_free(*block, keep);
    EACH (printed, thread->worker.printed)
        free(printed->text);
    RELEASE(thread->worker.printed);
    RELEASE(thread->blocks);
    RELEASE(thread->summaries);
    frame_pool_free(&thread->worker.frames);
    free(thread->worker.requests);
    free(thread->worker.stages);
}

bool grid_attempt(struct launch *launch) {
    struct grid grid = {.launch = launch,
                        .merger = {.launch = launch, .lock = PTHREAD_MUTEX_INITIALIZER}};
    launch->blocks_run = launch->blocks;
    launch->attempt = ++launch->sim->attempts;
    atomic_store(&launch->stop_from, UINT64_MAX);
    audience_open_launch(&launch->audience, launch->sim->audience, launch);
    run_threads(&grid);
    merger_end(&grid.merger);

    enum verdict verdict = GO_ON;
    ASK(verdict, &launch->audience, blocks_done, launch);
    bool keep = verdict == GO_ON;
    for (int i = 0; i < grid.threads_started; i++)
        keep &= !grid.threads[i].worker.start_again;
    if (keep) {
        gather_fault(&grid);
        gather_output(&grid);
    }
    for (int i = 0; i < grid.threads_started; i++)
        thread_free(&grid.threads[i], keep);
    free(grid.threads);
    audience_close_launch(&launch->audience, launch, keep);
    return keep;
}
