#include "exec/collective.h"

#include "exec/alu.h"

/* The operands of all waiting lanes. They may come from different instructions. */
struct waiting {
    uint32_t lanes;
    uint32_t by_op[OP_SYNCWARP - OP_SHFL + 1];
    uint32_t members[LANES], value[LANES], high[LANES], index[LANES], limits[LANES];
};

static void collect(const struct step *s, operand o, uint32_t *to) {
    if (o & IS_CONSTANT)
        o = narrowed(o);
    if (o & (IS_WIDE | IS_NEGATED))
        EACH_LANE (lane, s->mask)
            to[lane] = (uint32_t)lane_get(s->frame, o, lane);
    else
        s->frame->vectors->blend(to, row_of(s->frame, o), s->mask, false);
}

static void join(struct waiting *m, const struct step *s) {
    const struct inst *in = s->in;
    m->lanes |= s->mask;
    m->by_op[in->op - OP_SHFL] |= in->flags & F_ALIGNED ? 0 : s->mask;
    collect(s, in->src[in->sources - 1], m->members);
    collect(s, in->src[0], m->value);
    if (in->op == OP_MATCH)
        EACH_LANE (lane, s->mask)
            m->high[lane] =
                (uint32_t)(extend(lane_get(s->frame, in->src[0], lane), in->type) >> 32);
    if (in->op != OP_SHFL)
        return;
    collect(s, in->src[1], m->index);
    collect(s, in->src[2], m->limits);
}

/* Returns the lanes whose source takes no part. */
static uint32_t shuffle(const struct waiting *m, const struct step *s, uint32_t *sources) {
    uint32_t values[LANES], found[LANES], absent = 0, mode = s->in->mode;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t b = m->index[lane] % LANES, segment = m->limits[lane] >> 8 & 31;
        int last = (int)((lane & segment) | (m->limits[lane] & 31 & ~segment));
        int from = (int)(mode == MODE_UP     ? lane - b
                         : mode == MODE_DOWN ? lane + b
                         : mode == MODE_BFLY ? lane ^ b
                                             : (lane & segment) | (b & ~segment));
        found[lane] = mode == MODE_UP ? from >= last : from <= last;
        uint32_t source = found[lane] ? (uint32_t)from : lane;
        uint32_t present = m->lanes >> source & 1;
        values[lane] = m->value[source] & -present;
        absent |= (present ^ 1) << lane;
        sources[lane] = source;
    }
    for (unsigned i = 0; i < s->in->results; i++) {
        const uint32_t *row = i ? found : values;
        if (s->in->dst[i] & IS_WIDE)
            EACH_LANE (lane, s->mask)
                lane_set(s->frame, s->in->dst[i], lane, row[lane]);
        else
            s->frame->vectors->blend(row_of(s->frame, s->in->dst[i]), row, s->mask, false);
    }
    return absent & s->mask;
}

static uint32_t vote(const struct inst *in, uint32_t yes, uint32_t group) {
    switch (in->mode) {
    case MODE_ALL:
        return yes == group;
    case MODE_ANY:
        return yes != 0;
    case MODE_UNI:
        return !yes || yes == group;
    default:
        return yes;
    }
}

static uint32_t reduce(const struct waiting *m, const struct inst *in, uint32_t group) {
    uint64_t total = m->value[first_lane(group)];
    EACH_LANE (other, group & (group - 1))
        total = alu_combine(in, total, m->value[other], 0);
    return (uint32_t)total;
}

static void compare_lanes(const struct waiting *m, const struct step *s) {
    const struct inst *in = s->in;
    uint32_t yes = s->frame->vectors->mask_of(m->value);
    EACH_LANE (lane, s->mask) {
        uint32_t group = (m->members[lane] & m->lanes) | LANE_BIT(lane), result = 0;
        if (in->op == OP_VOTE) {
            result = vote(in, yes & group, group);
        } else if (in->op == OP_REDUX) {
            result = reduce(m, in, group);
        } else {
            EACH_LANE (other, group)
                if (m->value[other] == m->value[lane] && m->high[other] == m->high[lane])
                    result |= LANE_BIT(other);
            result = in->mode == MODE_ALL && result != group ? 0 : result;
        }
        lane_set(s->frame, in->dst[0], lane, result);
        if (in->results > 1)
            lane_set(s->frame, in->dst[1], lane, result != 0);
    }
}

/* Those of `lanes` with a member that waits at another __syncwarp, as its other mask shows. */
static uint32_t lanes_too_early(const struct waiting *m, uint32_t lanes) {
    uint32_t early = 0;
    for (uint32_t left = lanes, alike; left; left &= ~alike) {
        uint32_t members = m->members[first_lane(left)];
        alike = 0;
        for (uint32_t lane = 0; lane < LANES; lane++)
            alike |= (uint32_t)(m->members[lane] == members) << lane;
        early |= members & m->lanes & ~alike ? alike : 0;
    }
    return early;
}

static uint32_t ready_lanes(const struct waiting *m, const struct step *s, bool force) {
    uint32_t away = s->warp->alive & ~m->by_op[s->in->op - OP_SHFL], ready = s->mask, strangers = 0;
    if (s->in->flags & F_ALIGNED) /* a matrix instruction needs all 32 lanes in this very place */
        away = ~s->mask;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        ready &= ~((uint32_t)((m->members[lane] & away) != 0) << lane);
        strangers |= ~m->members[lane] & LANE_BIT(lane);
    }
    const struct audience *audience = &s->warp->block->audience;
    if (strangers & s->mask) {
        uint32_t lane = first_lane(strangers & s->mask);
        ANNOUNCE(audience, bad_members, s, lane, m->members[lane], 0);
    }
    if (force && ready != s->mask) {
        uint32_t lane = first_lane(s->mask & ~ready);
        ANNOUNCE(audience, bad_members, s, lane, m->members[lane], m->members[lane] & away);
    }
    if (force)
        return s->mask;
    return s->in->op == OP_SYNCWARP ? ready & ~lanes_too_early(m, ready) : ready;
}

static struct step step_of(struct warp *warp, const struct path *path) {
    return (struct step){warp, path->frame, &warp->block->launch->program->code.at[path->pc],
                         path->mask};
}

bool collectives_resolve(struct warp *warp, bool force) {
    uint32_t waiting_paths = 0, done = 0;
    for (uint32_t i = 0; i < warp->path_count; i++)
        waiting_paths |= (uint32_t)(warp->paths[i].state == AT_COLLECTIVE) << i;
    if (!waiting_paths)
        return false;
    struct waiting m = {0};
    EACH_LANE (i, waiting_paths) {
        struct step s = step_of(warp, &warp->paths[i]);
        join(&m, &s);
    }
    EACH_LANE (i, waiting_paths) {
        struct step s = step_of(warp, &warp->paths[i]);
        s.mask = ready_lanes(&m, &s, force);
        if (!s.mask)
            continue;
        uint32_t sources[LANES];
        struct meeting meeting = {&s, m.members, sources, 0};
        if (s.in->op == OP_SHFL)
            meeting.from_absent = shuffle(&m, &s, sources);
        else if (s.in->op != OP_SYNCWARP)
            compare_lanes(&m, &s);
        ANNOUNCE(&warp->block->audience, lanes_met, &meeting);
        struct path *path = path_split(warp, &warp->paths[i], s.mask);
        path->state = RUNNABLE;
        path->pc++;
        done |= s.mask;
    }
    return done;
}
