#include "exec/calls.h"

#include "exec/builtins.h"
#include "exec/report.h"
#include "exec/worker.h"

enum { RETURN_ADDRESS_BYTES = 8, MAX_STACK_BYTES = 512 << 10 };

static void path_end(struct warp *warp, struct path *path) {
    for (struct frame *frame = path->frame; frame && path->mask;)
        frame = frame_leave(&warp->block->worker->frames, frame, path->mask);
    path->mask = 0;
}

void frames_release(struct warp *warp) {
    while (warp->path_count)
        path_end(warp, &warp->paths[--warp->path_count]);
}

static void pass_values(struct frame *to, const slice_list *to_slices, const struct frame *from,
                        const slice_list *from_slices, uint32_t lanes) {
    for (size_t i = 0; i < MIN(to_slices->count, from_slices->count); i++) {
        struct slice target = to_slices->at[i], source = from_slices->at[i];
        EACH_LANE (lane, lanes)
            memcpy(argument_of(to, target, lane), argument_of(from, source, lane),
                   MIN(target.bytes, source.bytes));
    }
}

static void call_driver(const struct step *s, const struct call *call, const char *name) {
    if (run_builtin(s, call, name))
        return;
    report_at(s->warp->block, KIND_UNSUPPORTED, s->in->line,
              "warpsim does not know the device function '%s'", name);
    worker_fails(worker_of(s), FAULT_FATAL);
}

/* Lanes that hold another function pointer stay behind and run the call again. */
static uint64_t pointed_function(struct step *s, struct path **path) {
    uint64_t pointer = lane_get(s->frame, s->in->src[0], first_lane(s->mask));
    EACH_LANE (lane, s->mask)
        if (lane_get(s->frame, s->in->src[0], lane) != pointer)
            s->mask &= ~LANE_BIT(lane);
    *path = path_split(s->warp, *path, s->mask);
    return pointer - FUNCTION_ORIGIN;
}

/* A GPU's driver makes room for the calls that it can foresee. The program's limit is for
 * recursion, and a frame holds at least its arrays and where to return to. */
static uint32_t stack_with(const struct frame *caller, const struct routine *routine) {
    uint32_t bytes = caller->stack_bytes;
    for (const struct frame *earlier = caller; earlier; earlier = earlier->caller)
        if (earlier->routine == routine)
            return bytes + routine->area_bytes[AREA_ARRAYS] + RETURN_ADDRESS_BYTES;
    return bytes;
}

static void enter(const struct step *s, struct path *path, const struct call *call,
                  const struct routine *routine) {
    const struct launch *launch = launch_of(s);
    uint32_t limit = MIN(launch->sim->devices[launch->device].limits[LIMIT_STACK], MAX_STACK_BYTES);
    uint32_t stack_bytes = stack_with(s->frame, routine);
    if (stack_bytes > limit ||
        window_start(window_after(s->frame) + AREA_COUNT + MAX_WINDOWS) >> SPACE_BITS) {
        finding_fix(report_at(s->warp->block, KIND_TRAP, s->in->line,
                              "%s overflows its stack of %u bytes, %u calls deep",
                              lane_name(s->warp, first_lane(s->mask)).text, limit, s->frame->depth),
                    "Check that the recursion ends. Then use a loop, or raise cudaLimitStackSize "
                    "with cudaDeviceSetLimit.");
        worker_fails(worker_of(s), FAULT_ADDRESS);
        return;
    }
    path->frame = frame_new(&worker_of(s)->frames, routine, s->frame, s->mask);
    path->frame->call_pc = path->pc;
    path->frame->stack_bytes = stack_bytes;
    path->pc = routine->entry;
    pass_values(path->frame, &routine->params, s->frame, &call->params, s->mask);
}

static void run_call(struct step *s, struct path *path) {
    const struct program *p = launch_of(s)->program;
    const struct call *call = &p->calls.at[s->in->target];
    uint64_t function = call->function < 0 ? pointed_function(s, &path) : (uint64_t)call->function;
    if (function >= p->module->functions.count || p->module->functions.at[function].is_kernel) {
        report_at(s->warp->block, KIND_TRAP, s->in->line,
                  "%s called through a pointer that is not to a __device__ function",
                  lane_name(s->warp, first_lane(s->mask)).text);
        worker_fails(worker_of(s), FAULT_ADDRESS);
    } else if (!p->routine_of[function]) {
        path->pc++;
        call_driver(s, call, p->module->functions.at[function].name);
    } else {
        enter(s, path, call, &p->routines.at[p->routine_of[function] - 1]);
    }
}

static void run_exit(const struct step *s, struct path *path) {
    struct block *block = s->warp->block;
    ANNOUNCE(&block->audience, exited, s);
    s->warp->alive &= ~s->mask;
    block->threads_alive -= count_lanes(s->mask);
    block->worker->progress = true;
    path_end(s->warp, path);
}

void run_control(struct warp *warp, struct path *path) {
    const struct program *p = warp->block->launch->program;
    struct frame *frame = path->frame;
    struct step s = {warp, frame, &p->code.at[path->pc], path->mask};
    if (s.in->op == OP_CALL) {
        run_call(&s, path);
    } else if (s.in->op == OP_EXIT || !frame->caller) {
        run_exit(&s, path);
    } else {
        const struct call *call = &p->calls.at[p->code.at[frame->call_pc].target];
        pass_values(frame->caller, &call->results, frame, &frame->routine->results, s.mask);
        path->pc = frame->call_pc + 1;
        path->frame = frame_leave(&warp->block->worker->frames, frame, s.mask);
    }
}
