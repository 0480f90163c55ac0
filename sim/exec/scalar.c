#include "exec/scalar.h"

#include "exec/alu.h"
#include "exec/async.h"
#include "exec/matrix.h"
#include "exec/report.h"
#include "exec/texture.h"
#include "exec/worker.h"

#include <fenv.h>

enum { CYCLES_PER_INSTRUCTION = 64 };

static alu_routine *routine_for(const struct inst *in) {
    if (in->op == OP_CVT)
        return alu_convert;
    if (in->op == OP_SETP || in->op == OP_SET)
        return alu_compare;
    if (in->op >= OP_ADD && in->op <= OP_DP2A)
        return is_float(in->type) ? alu_real : alu_integer;
    return in->op >= OP_RCP && in->op <= OP_TESTP ? alu_real : alu_bits;
}

void run_arithmetic(const struct step *s) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const struct inst *in = s->in;
    alu_routine *routine = routine_for(in);
    struct lane_values v = {0};
    if (in->rounding)
        fesetround(modes[in->rounding]);
    EACH_LANE (lane, s->mask) {
        for (unsigned i = 0; i < in->sources; i++)
            v.src[i] = lane_get(s->frame, in->src[i], lane);
        routine(in, &v);
        for (unsigned i = 0; i < in->results; i++)
            lane_set(s->frame, in->dst[i], lane, v.dst[i]);
    }
    if (in->rounding)
        fesetround(FE_TONEAREST);
}

static void broadcast(const struct step *s, operand result, uint64_t value) {
    void *row = row_of(s->frame, result);
    if (s->mask != s->frame->lanes)
        EACH_LANE (lane, s->mask)
            lane_set(s->frame, result, lane, value);
    else if (result & IS_WIDE)
        for (int lane = 0; lane < LANES; lane++)
            ((uint64_t *)row)[lane] = value;
    else
        for (int lane = 0; lane < LANES; lane++)
            ((uint32_t *)row)[lane] = (uint32_t)value;
}

void run_parameter(const struct step *s) {
    const struct inst *in = s->in;
    const uint8_t *from = launch_of(s)->params + in->target;
    for (unsigned i = 0; i < in->results; i++, from += type_bytes(in->type))
        broadcast(s, in->dst[i], extend(value_load(from, type_bytes(in->type)), in->type));
}

static uint64_t uniform_special(const struct step *s, uint32_t special) {
    const struct block *block = s->warp->block;
    const struct launch *launch = block->launch;
    if (special < SR_LANEID)
        return (special < SR_CTAID    ? launch->block
                : special < SR_NCTAID ? block->index
                                      : launch->grid)[special % 3];
    switch (special) {
    case SR_WARPID:
        return s->warp->number;
    case SR_NWARPID:
        return launch->sim->card.threads / LANES;
    case SR_SMID:
        return block->number % launch->sim->card.multiprocessors;
    case SR_NSMID:
        return launch->sim->card.multiprocessors;
    case SR_GRIDID:
        return launch->number;
    case SR_CLOCK:
        return is_timed(&launch->sim->card) ? s->warp->cycles
                                            : block->executed * CYCLES_PER_INSTRUCTION;
    case SR_DYNAMIC_SHARED:
        return launch->dynamic_shared;
    case SR_TOTAL_SHARED:
        return launch->shared_bytes;
    case SR_ENVIRONMENT ... SR_ENVIRONMENT + 3:
        return launch->environment[s->in->target - SR_ENVIRONMENT];
    case SR_WORKSPACE_HIGH:
        return launch->workspace >> 32;
    case SR_WORKSPACE_LOW:
        return (uint32_t)launch->workspace;
    default:
        return (uint64_t)s->in->offset + ((uint64_t)s->frame->first_window << WINDOW_BITS);
    }
}

static uint32_t lane_special(const struct warp *warp, uint32_t special, uint32_t lane) {
    uint32_t own = LANE_BIT(lane), below = own - 1;
    const uint32_t values[] = {lane, own, below, below | own, ~(below | own), ~below};
    return special < SR_NTID ? warp->thread_index[special][lane] : values[special - SR_LANEID];
}

static void run_special(const struct step *s) {
    uint32_t special = s->in->target;
    operand result = s->in->dst[0];
    if (special < SR_NTID && !(result & IS_WIDE))
        s->frame->vectors->blend(row_of(s->frame, result), s->warp->thread_index[special], s->mask,
                                 false);
    else if (special < SR_NTID || (special >= SR_LANEID && special <= SR_LANEMASK_GE))
        EACH_LANE (lane, s->mask)
            lane_set(s->frame, result, lane, lane_special(s->warp, special, lane));
    else
        broadcast(s, result, uniform_special(s, special));
}

void run_other(const struct step *s) {
    struct block *block = s->warp->block;
    const struct inst *in = s->in;
    switch (in->op) {
    case OP_SPECIAL:
        run_special(s);
        break;
    case OP_ACTIVEMASK:
        broadcast(s, in->dst[0], s->mask);
        break;
    case OP_MEMBAR:
    case OP_FENCE:
        ANNOUNCE(&block->audience, fenced, s);
        break;
    case OP_STAGE:
    case OP_REARRANGE:
    case OP_MMA:
    case OP_UNSTAGE:
        run_matrix(s);
        break;
    case OP_ASYNC:
        run_async(s);
        break;
    case OP_TEX:
        block->executed += 4 * count_lanes(s->mask);
        run_texture(s);
        break;
    case OP_SURFACE:
        run_surface(s);
        break;
    case OP_TRAP:
    case OP_BRKPT:
        report_at(block, KIND_TRAP, in->line, "%s stopped the kernel with a trap",
                  lane_name(s->warp, first_lane(s->mask)).text);
        worker_fails(block->worker, FAULT_TRAP);
        break;
    case OP_UNSUPPORTED:
        finding_fix(report_at(block, KIND_UNSUPPORTED, in->line,
                              "warpsim does not know the instruction '%s'",
                              block->launch->program->unsupported.at[in->target]),
                    "docs/warpsim.md lists what is modelled. Run this program on a GPU.");
        worker_fails(block->worker, FAULT_FATAL);
        break;
    default: /* sleeping and prefetching change nothing but time */
        break;
    }
}
