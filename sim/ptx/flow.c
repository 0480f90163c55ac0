/* Control flow: the order in which divergent lanes must run if they are to meet again.
 *
 * The executor always runs the path of lowest rank. Lanes then rejoin where a GPU's would,
 * provided that both arms of a branch rank before their join and a loop's body before its exits.
 * The compiler's layout promises neither, so ranks come from a topological order of the strongly
 * connected components, with each loop ordered again without the edges back to its head.
 */
#include "ptx/flow.h"

#include "ptx/decoder.h"

enum { MAX_LOOP_DEPTH = 64 };

static unsigned successors(const struct program *p, uint32_t pc, uint32_t next[2]) {
    const struct inst *in = &p->code.at[pc];
    unsigned count = 0;
    if (in->op == OP_BRA)
        next[count++] = in->target;
    if (in->guard || (in->op != OP_BRA && in->op != OP_RET && in->op != OP_EXIT))
        next[count++] = pc + 1;
    return count;
}

bool flow_reaches(const struct program *p, const struct routine *routine, uint32_t from,
                  uint32_t to) {
    bool *seen = xcalloc(routine->end - routine->entry, sizeof *seen);
    VEC(uint32_t) pending = {0};
    PUSH(pending, from);
    while (pending.count) {
        uint32_t next[2];
        for (unsigned i = successors(p, pending.at[--pending.count], next); i--;) {
            if (!seen[next[i] - routine->entry])
                PUSH(pending, next[i]);
            seen[next[i] - routine->entry] = true;
        }
    }
    bool reached = seen[to - routine->entry];
    free(seen);
    RELEASE(pending);
    return reached;
}

struct node {
    uint32_t region, index, low, edges_done;
};

struct ranking {
    struct program *program;
    struct node *nodes; /* by instruction, from the routine's entry */
    uint32_t entry, regions, visits, next_rank;
    VEC(uint32_t) walk, stack;
};

static struct node *node_at(struct ranking *r, uint32_t pc) {
    return &r->nodes[pc - r->entry];
}

static void rank_region(struct ranking *r, uint32_t head, int depth);

/* Ranks are given from the last down, as Tarjan's algorithm finishes components in reverse. */
static void finish_component(struct ranking *r, uint32_t head, int depth) {
    bool loop = LAST(r->stack) != head && depth < MAX_LOOP_DEPTH;
    uint32_t region = ++r->regions, pc;
    do {
        pc = r->stack.at[--r->stack.count];
        *node_at(r, pc) = (struct node){.region = region};
        if (!loop)
            r->program->code.at[pc].rank = r->next_rank--;
    } while (pc != head);
    if (loop)
        rank_region(r, head, depth + 1);
}

static void visit(struct ranking *r, uint32_t pc) {
    node_at(r, pc)->index = node_at(r, pc)->low = ++r->visits;
    PUSH(r->walk, pc);
    PUSH(r->stack, pc);
}

/* Ranks the instructions of `head`'s region. Only the routine's entry may head a loop here. */
static void rank_region(struct ranking *r, uint32_t head, int depth) {
    uint32_t region = node_at(r, head)->region;
    size_t bottom = r->walk.count;
    visit(r, head);
    while (r->walk.count > bottom) {
        uint32_t pc = LAST(r->walk), next[2];
        struct node *node = node_at(r, pc);
        if (node->edges_done < successors(r->program, pc, next)) {
            uint32_t to = next[node->edges_done++];
            if (node_at(r, to)->region != region || (depth && to == head))
                continue;
            if (node_at(r, to)->index)
                node->low = MIN(node->low, node_at(r, to)->index);
            else
                visit(r, to);
            continue;
        }
        r->walk.count--;
        if (node->low == node->index)
            finish_component(r, pc, depth);
        else
            node_at(r, LAST(r->walk))->low = MIN(node_at(r, LAST(r->walk))->low, node->low);
    }
}

void flow_rank(struct program *p, const struct routine *routine) {
    /* A branch to a return becomes that return, so each way out of a kernel has its own place. */
    for (uint32_t pc = routine->entry; pc < routine->end; pc++) {
        struct inst *in = &p->code.at[pc];
        if (in->op == OP_BRA && p->code.at[in->target].op == OP_RET &&
            !p->code.at[in->target].guard) {
            in->op = OP_RET;
            in->unit = UNIT_CONTROL;
        }
    }
    struct ranking r = {.program = p, .entry = routine->entry, .next_rank = routine->end};
    r.nodes = xcalloc(routine->end - routine->entry, sizeof *r.nodes);
    rank_region(&r, routine->entry, 0);
    free(r.nodes);
    RELEASE(r.walk);
    RELEASE(r.stack);
}
