/* barrier-divergence: threads of a block that do not meet at the same __syncthreads, or lanes of a
 * warp that do not meet as their mask says. */
#include "exec/report.h"
#include "ptx/flow.h"

#include <stdio.h>

struct way_out {
    uint32_t pc, thread;
};

struct divergence {
    bool reported;             /* what follows in this block is a consequence */
    VEC(struct way_out) exits; /* since the last barrier */
    struct map went_round;     /* by barrier and exit: 1 for no, 2 for yes */
};

struct waiter {
    const struct path *path;
    uint32_t thread;
};

/* The first thread that waits at the barrier, but not at instruction `except`. */
static struct waiter find_waiter(const struct block *block, uint32_t id, uint32_t except) {
    EACH_WARP (warp, block)
        EACH_PATH (path, warp)
            if (path->state == AT_BARRIER && path->barrier == id && path->pc != except)
                return (struct waiter){path, warp->first_thread + first_lane(path->mask)};
    return (struct waiter){0};
}

static struct finding *report_barrier(struct divergence *d, struct block *block,
                                      struct waiter waiter, const char *others) {
    uint32_t line = block->launch->program->code.at[waiter.path->pc].line;
    bool follows_from_another = d->reported;
    d->reported = true;
    if (follows_from_another || !report_is_wanted(block, KIND_BARRIER_DIVERGENCE, line))
        return NULL;
    struct finding *f =
        report_at(block, KIND_BARRIER_DIVERGENCE, line, "%s waits at this barrier, but %s",
                  thread_name(block->launch, block->number, waiter.thread).text, others);
    finding_fix(f, "Every thread of a block must reach the same __syncthreads(). Move it out of "
                   "the if or the loop, and guard only the work around it.");
    return f;
}

/* An early return is fine. What is not is to go round the barrier and on to code that follows it.
 */
static bool went_round(struct divergence *d, const struct program *p, uint32_t barrier_pc,
                       uint32_t exit_pc) {
    const struct inst *in = &p->code.at[exit_pc];
    if (in->flags & F_NO_LINE)
        return false;
    if (!in->guard && exit_pc > p->routines.at[0].entry && in[-1].op == OP_BRA && in[-1].guard)
        exit_pc--;
    uint64_t *known = map_at(&d->went_round, (uint64_t)barrier_pc << 32 | exit_pc);
    if (!*known)
        *known = 1 + (flow_reaches(p, p->routines.at, barrier_pc, exit_pc) &&
                      !flow_reaches(p, p->routines.at, exit_pc, barrier_pc));
    return *known == 2;
}

static void report_pair(struct divergence *d, struct block *block, struct waiter waiter,
                        uint32_t thread, uint32_t pc, const char *what) {
    struct thread_name name = thread_name(block->launch, UINT64_MAX, thread);
    char text[200];
    snprintf(text, sizeof text, "%s %s", name.text, what);
    struct finding *f = report_barrier(d, block, waiter, text);
    if (f)
        finding_relate(
            f, place_of_line(block->launch->program, block->launch->program->code.at[pc].line),
            "%s is here", name.text);
}

static void check_barrier(struct divergence *d, struct block *block, struct waiter first) {
    struct waiter other = find_waiter(block, first.path->barrier, first.path->pc);
    if (other.path)
        report_pair(d, block, first, other.thread, other.path->pc, "waits at another");
    uint32_t pc = first.path->pc;
    for (const struct frame *frame = first.path->frame; frame->caller; frame = frame->caller)
        pc = frame->call_pc;
    EACH (exit, d->exits)
        if (block->launch->program->is_opencl ||
            went_round(d, block->launch->program, pc, exit->pc))
            report_pair(d, block, first, exit->thread, exit->pc, "went past it and ended");
}

static void barrier_opens(const struct own *own, struct block *block, uint32_t id, bool stuck) {
    struct divergence *d = own->for_block;
    struct waiter first = find_waiter(block, id, UINT32_MAX);
    if (first.path && stuck)
        report_barrier(d, block, first, "the rest of its block waits elsewhere");
    if (block->barriers[id].expected)
        return;
    if (first.path && (block->launch->program->code.at[first.path->pc].flags & F_ALIGNED))
        check_barrier(d, block, first);
    d->exits.count = 0;
}

static void exited(const struct own *own, const struct step *s) {
    struct divergence *d = own->for_block;
    if (s->frame->depth == 1 && (!d->exits.count || LAST(d->exits).pc != pc_of(s)))
        PUSH(d->exits, (struct way_out){pc_of(s), s->warp->first_thread + first_lane(s->mask)});
}

static void bad_members(const struct own *own, const struct step *s, uint32_t lane,
                        uint32_t members, uint32_t missing) {
    struct divergence *d = own->for_block;
    bool is_matrix = s->in->flags & F_ALIGNED;
    if ((is_matrix && d->reported) ||
        !report_is_wanted(s->warp->block, KIND_BARRIER_DIVERGENCE, s->in->line))
        return;
    if (is_matrix) {
        d->reported = true;
        finding_fix(
            report_at(s->warp->block, KIND_BARRIER_DIVERGENCE, s->in->line,
                      "%s reaches this matrix instruction, but lane %u of its warp does not",
                      lane_name(s->warp, lane).text, first_lane(missing)),
            "All 32 lanes work on one tile together. Let the condition depend on the warp "
            "and not on the thread, and make the block a multiple of 32 threads.");
        return;
    }
    struct finding *f = report_at(
        s->warp->block, KIND_BARRIER_DIVERGENCE, s->in->line,
        "%s calls a warp function with the mask 0x%08x, %s lane %u%s",
        lane_name(s->warp, lane).text, members, missing ? "but" : "which leaves out its own",
        missing ? first_lane(missing) : lane, missing ? " never does" : "");
    finding_fix(f, "The mask must name exactly the lanes that make the call. Move the call out of "
                   "the branch, or compute the mask before it with __ballot_sync.");
}

static void block_starts(const struct own *own, struct block *block) {
    (void)block;
    struct divergence *d = own->for_block;
    d->reported = false;
    d->exits.count = 0;
}

static void block_dropped(const struct own *own, struct block *block, bool keep) {
    (void)block, (void)keep;
    struct divergence *d = own->for_block;
    RELEASE(d->exits);
    map_free(&d->went_round);
}

const struct listener divergence_listener = {
    .is_check = true,
    .block_bytes = sizeof(struct divergence),
    .block_starts = block_starts,
    .barrier_opens = barrier_opens,
    .bad_members = bad_members,
    .exited = exited,
    .block_dropped = block_dropped,
};
