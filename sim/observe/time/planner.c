#include "observe/time/planner.h"

#include "observe/time/tune.h"

/* How far the assembler goes, in machine instructions: it predicates a short branch's arm, and
 * unrolls a short counted loop. */
enum { MAX_PREDICATED = 12, MAX_UNROLLED_BODY = 32, MAX_PIECE = 2048, MERGE_REACH = 400 };

struct cutter {
    const struct facts *facts;
    const struct inst *code;
    const struct cost *costs;
    struct plan *plan;
    uint32_t *entered_from; /* by instruction: the lowest branch to it, plus 1 */
    bool *entered_from_below;
};

static bool ends_piece(const struct cutter *c, uint32_t pc) {
    const struct inst *in = &c->code[pc];
    return in->unit == UNIT_BRANCH || in->unit == UNIT_BARRIER || in->unit == UNIT_CONTROL ||
           c->costs[pc].stalls;
}

/* Where the arms of a forward branch meet, if all that lies between can be predicated; or 0. */
static uint32_t predicated_until(const struct cutter *c, uint32_t branch) {
    const struct inst *in = &c->code[branch];
    uint32_t join = in->op == OP_BRA && in->guard && in->target > branch ? in->target : 0;
    double length = 0;
    for (uint32_t pc = branch + 1; pc < join; pc++) {
        const struct inst *inner = &c->code[pc];
        bool jumps_on = inner->op == OP_BRA && inner->target > pc;
        join = jumps_on ? MAX(join, inner->target) : join;
        length += jumps_on ? 0 : c->costs[pc].issue;
        if (length > MAX_PREDICATED || (ends_piece(c, pc) && !jumps_on) ||
            inner->unit == UNIT_COLLECTIVE || c->entered_from_below[pc] ||
            (c->entered_from[pc] && c->entered_from[pc] <= branch))
            return 0;
    }
    return join && !c->entered_from_below[join] && c->entered_from[join] > branch ? join : 0;
}

static uint32_t piece_end(const struct cutter *c, uint32_t first) {
    for (uint32_t pc = first;; pc++) {
        for (uint32_t join; (join = predicated_until(c, pc)); pc = join)
            for (; pc < join; pc++)
                if (c->code[pc].op == OP_BRA)
                    c->plan->costs[pc].issue = 0;
        if (ends_piece(c, pc) || c->entered_from[pc + 1] || pc - first >= MAX_PIECE)
            return pc + 1;
    }
}

static const struct inst *definition_in(const struct cutter *c, const struct piece *piece,
                                        operand o) {
    for (uint32_t pc = piece->end; is_register(o) && pc-- > piece->first;)
        if (c->code[pc].results && c->code[pc].dst[0] == (o & ~IS_NEGATED))
            return &c->code[pc];
    return NULL;
}

/* A loop of one piece, whose counter moves by a constant towards a fixed end. */
static bool is_unrolled(const struct cutter *c, const struct piece *piece) {
    const struct inst *branch = &c->code[piece->end - 1];
    const struct inst *test = definition_in(c, piece, branch->guard);
    if (branch->op != OP_BRA || branch->target != piece->first || !test || test->op != OP_SETP)
        return false;
    const struct inst *step = definition_in(c, piece, test->src[0]);
    if (!step || step->op != OP_ADD || is_float(step->type) || is_register(step->src[1]) ||
        definition_in(c, piece, test->src[1]))
        return false;
    double length = 0;
    for (uint32_t pc = piece->first; pc < piece->end; pc++) {
        if (c->code[pc].flags & (F_NO_UNROLL | F_STRONG | F_VOLATILE))
            return false;
        length += c->costs[pc].issue;
    }
    return length <= MAX_UNROLLED_BODY;
}

static bool can_merge(const struct inst *in) {
    return in->unit == UNIT_MEMORY && in->op != OP_ATOM && in->op != OP_RED && !in->guard &&
           in->space == SPACE_SHARED && in->elements == 1 && type_bytes(in->type) >= 4 &&
           !(in->flags & (F_VOLATILE | F_STRONG));
}

/* The access like `in` that lies `distance` bytes on, with nothing in between to forbid merging. */
static uint32_t neighbour(const struct cutter *c, const struct piece *piece, uint32_t pc,
                          uint32_t distance) {
    const struct inst *in = &c->code[pc];
    for (uint32_t at = pc + 1; at < MIN(piece->end, pc + MERGE_REACH); at++) {
        const struct inst *other = &c->code[at];
        if (other->op == OP_BRA || (other->results && other->dst[0] == in->src[0]) ||
            (other->op == OP_ST && in->op == OP_LD && other->space == SPACE_SHARED))
            return 0;
        if (can_merge(other) && other->op == in->op && other->src[0] == in->src[0] &&
            other->offset == in->offset + distance &&
            c->plan->sites[at].bytes == type_bytes(in->type))
            return at;
    }
    return 0;
}

/* Neighbouring words of shared memory become one access of 8 or 16 bytes, if that is aligned. */
static void merge_neighbours(const struct cutter *c, const struct piece *piece, uint32_t pc) {
    const struct inst *in = &c->code[pc];
    struct site *sites = c->plan->sites;
    uint32_t size = type_bytes(in->type);
    for (uint32_t bytes = 16; bytes > size && sites[pc].bytes == size; bytes /= 2) {
        uint32_t others[3], found = 0, wanted = bytes / size - 1;
        if (in->offset % bytes || low_zeros(c->facts, in->src[0]) < first_lane(bytes))
            continue;
        while (found < wanted && (others[found] = neighbour(c, piece, pc, (found + 1) * size)))
            found++;
        for (uint32_t i = 0; found == wanted && i < found; i++) {
            sites[others[i]] = (struct site){.slot = sites[pc].slot};
            c->plan->costs[others[i]].issue = 0;
            sites[pc].bytes = (uint8_t)bytes;
        }
    }
}

static void place_sites(const struct cutter *c, struct piece *piece) {
    struct plan *plan = c->plan;
    for (uint32_t pc = piece->first; pc < piece->end; pc++) {
        const struct inst *in = &c->code[pc];
        if (is_real_access(c->facts, in))
            plan->sites[pc] =
                (struct site){.bytes = (uint8_t)(type_bytes(in->type) * in->elements),
                              .is_uniform = !varies(c->facts, in->src[0]),
                              .adds_one = in->combiner == BY_ADD && !is_register(in->src[1]) &&
                                          constant_of(c->facts->program, in->src[1]) == 1};
    }
    for (uint32_t pc = piece->first; pc < piece->end; pc++) {
        if (!plan->sites[pc].bytes)
            continue;
        plan->sites[pc].slot = plan->slots;
        plan->slots += piece->is_unrolled ? COPIES : 1;
        if (can_merge(&c->code[pc]))
            merge_neighbours(c, piece, pc);
    }
}

static void cut_routine(struct cutter *c, const struct routine *routine) {
    for (uint32_t pc = routine->end; pc-- > routine->entry;) {
        if (c->code[pc].op == OP_BRA) {
            c->entered_from[c->code[pc].target] = pc + 1;
            c->entered_from_below[c->code[pc].target] |= c->code[pc].target <= pc;
        }
    }
    for (uint32_t first = routine->entry; first < routine->end; first = LAST(c->plan->pieces).end) {
        struct piece piece = {.first = first, .end = piece_end(c, first)};
        const struct inst *last = &c->code[piece.end - 1];
        piece.ends_in_branch = last->unit == UNIT_BRANCH || last->op == OP_CALL;
        piece.is_unrolled = is_unrolled(c, &piece);
        place_sites(c, &piece);
        for (uint32_t pc = first; pc < piece.end; pc++)
            c->plan->piece_of[pc] = (uint32_t)c->plan->pieces.count;
        PUSH(c->plan->pieces, piece);
    }
}

/* The pieces are cut by the costs as they are, so that every plan has the same. */
struct plan *plan_new(const struct program *p, const struct card *card, enum cause without) {
    size_t count = p->code.count;
    struct plan *plan = xcalloc(1, sizeof *plan);
    plan->costs = xcalloc(count, sizeof *plan->costs);
    plan->sites = xcalloc(count, sizeof *plan->sites);
    plan->piece_of = xcalloc(count, sizeof *plan->piece_of);
    plan->shows = xcalloc(count, sizeof *plan->shows);
    plan->batches = xcalloc(count, COPIES);
    struct cost *as_is = xcalloc(count, sizeof *as_is);
    struct cutter cutter = {.code = p->as_written.at,
                            .costs = as_is,
                            .plan = plan,
                            .entered_from = xcalloc(count + 1, sizeof(uint32_t)),
                            .entered_from_below = xcalloc(count + 1, sizeof(bool))};
    EACH (routine, p->routines) {
        struct facts facts = facts_find(p, routine);
        size_t first_piece = plan->pieces.count;
        cutter.facts = &facts;
        costs_find(as_is, &facts, card, CAUSE_NONE);
        costs_find(plan->costs, &facts, card, without);
        cut_routine(&cutter, routine);
        tunes_write(plan, first_piece, &facts, routine, &card->figures);
        for (const struct inst *in = facts.first; in < facts.end; in++)
            plan->shows[in - cutter.code] = shows_cause(&facts, in, CAUSE_DOUBLE) << CAUSE_DOUBLE |
                                            shows_cause(&facts, in, CAUSE_SLOW_MATH)
                                                << CAUSE_SLOW_MATH;
        free(facts.of);
    }
    free(cutter.entered_from), free(cutter.entered_from_below), free(as_is);
    return plan;
}

void plan_free(struct plan *plan) {
    RELEASE(plan->pieces);
    RELEASE(plan->beats);
    free(plan->costs), free(plan->sites), free(plan->piece_of), free(plan->shows),
        free(plan->batches), free(plan);
}
