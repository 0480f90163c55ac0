#include "observe/time/tune.h"

/* About this many registers hold what a piece does not touch. */
enum { OTHER_REGISTERS = 3, MAX_BEFORE = MAX_SOURCES + 3 };

/* One instruction of one copy of a piece. Nodes and slots are counted from 1 here, and 0 is none.
 */
struct node {
    const struct inst *in;
    struct cost cost;
    uint32_t before[MAX_BEFORE], before_count;
    uint32_t waits[MAX_SOURCES + 1], wait_count; /* the values of loads that it uses */
    uint32_t request, value;                     /* of a load */
    uint32_t source_count;                       /* the first of `before`, whose results it uses */
    uint32_t words, users; /* the registers of its result, and who has yet to read them */
    double height, ready;  /* the longest chain that it starts, and when its result is there */
    bool issued;
};

struct writer {
    struct plan *plan;
    const struct facts *facts;
    const struct figures *f;
    uint32_t *loaded; /* by register: the slot of the load that it comes from, anywhere */
    struct holder {
        uint32_t tune, node, value;
    } * holders; /* by register, within the tune in hand */
    uint32_t tune;
    VEC(struct node) nodes;
    VEC(uint32_t) stores;
    uint32_t words; /* the registers in use */
};

static struct node *node_at(const struct writer *w, uint32_t number) {
    return &w->nodes.at[number - 1];
}

static bool is_load(const struct facts *facts, const struct inst *in) {
    return in->results && !(in->flags & F_UNUSED) && is_real_access(facts, in);
}

static struct holder holder_of(const struct writer *w, operand o) {
    uint32_t number = register_number(o);
    return w->holders[number].tune == w->tune ? w->holders[number]
                                              : (struct holder){.value = w->loaded[number]};
}

/* Predicates, and values that all lanes share, have registers of other kinds. */
static uint32_t words_of(const struct writer *w, operand o) {
    const struct inst *from = is_register(o) ? fact_of(w->facts, o)->definition : NULL;
    if (!from || from->op == OP_SETP || from->type == TY_PRED)
        return 0;
    bool is_fetched = from->op == OP_LD && is_real_access(w->facts, from);
    return varies(w->facts, o) || is_fetched || is_float(from->type) ? 1 + !!(o & IS_WIDE) : 0;
}

static void add_source(struct writer *w, struct node *node, operand o) {
    if (!is_register(o))
        return;
    struct holder holder = holder_of(w, o), *kept = &w->holders[register_number(o)];
    if (holder.node) {
        node->before[node->before_count++] = holder.node;
        node_at(w, holder.node)->users++;
    } else if (kept->tune != w->tune) { /* it comes from outside, and stays */
        *kept = (struct holder){w->tune, 0, holder.value};
        w->words += words_of(w, o);
    }
    bool is_async_store = node->in->op == OP_ST && (node->in->flags & F_ASYNC);
    if (holder.value && !is_async_store && !is_renaming(w->facts, node->in))
        node->waits[node->wait_count++] = holder.value;
}

static bool may_overlap(const struct inst *load, const struct inst *store) {
    if (load->space != store->space && load->space && store->space)
        return false;
    int64_t reach = (int64_t)MAX(type_bytes(load->type) * load->elements,
                                 type_bytes(store->type) * store->elements);
    return load->src[0] != store->src[0] || llabs(load->offset - store->offset) < reach;
}

/* Stores keep their order, and a load stays behind any store that it may depend on. */
static void order_access(struct writer *w, struct node *node, uint32_t number) {
    const struct inst *in = node->in;
    bool is_plain_load = in->op == OP_LD && !(in->flags & (F_VOLATILE | F_STRONG));
    for (size_t i = w->stores.count; !(in->flags & F_READ_ONLY) && i--;) {
        if (!is_plain_load || may_overlap(in, node_at(w, w->stores.at[i])->in)) {
            node->before[node->before_count++] = w->stores.at[i];
            break;
        }
    }
    if (!is_plain_load)
        PUSH(w->stores, number);
}

/* All but the last copy of an unrolled loop lose their counting, test and branch. */
static bool is_loop_overhead(const struct inst *in, const struct inst *branch) {
    return in == branch || (in->results && in->dst[0] == (branch->guard & ~IS_NEGATED)) ||
           (in->op == OP_ADD && in->dst[0] == in->src[0] && !is_register(in->src[1]) &&
            !is_float(in->type));
}

static void add_node(struct writer *w, uint32_t pc, uint32_t copy, uint32_t copies,
                     const struct inst *last) {
    const struct inst *in = &w->facts->program->as_written.at[pc];
    const struct site *site = &w->plan->sites[pc];
    struct node node = {.in = in, .cost = w->plan->costs[pc]};
    uint32_t number = (uint32_t)w->nodes.count + 1;
    if (copy + 1 < copies && is_loop_overhead(in, last))
        node.cost = (struct cost){0};
    add_source(w, &node, in->guard);
    for (unsigned i = 0; i < in->sources; i++)
        add_source(w, &node, in->src[i]);
    node.source_count = node.before_count;
    for (unsigned i = 0; i < in->results; i++)
        node.words += words_of(w, in->dst[i]);
    uint32_t value = 0;
    if (is_load(w->facts, in)) {
        /* The last copy's values are where the code after the loop looks for them. */
        value = 1 + site->slot + (copy + 1) % copies;
        node.request = site->bytes ? 1 + site->slot + copy : 0;
        node.value = value;
        for (uint32_t i = number - 1; !site->bytes && i; i--) {
            if (node_at(w, i)->request && node_at(w, i)->value == value) {
                node.before[node.before_count++] = i; /* the load that it is merged into */
                break;
            }
        }
    } else if (in->unit == UNIT_ALU && is_renaming(w->facts, in) && is_register(in->src[0])) {
        value = holder_of(w, in->src[0]).value;
    }
    if (site->bytes)
        order_access(w, &node, number);
    PUSH(w->nodes, node);
    for (unsigned i = 0; i < in->results; i++)
        if (is_register(in->dst[i]))
            w->holders[register_number(in->dst[i])] = (struct holder){w->tune, number, value};
}

/* What the assembler reckons with. The real wait is known only when the load is made. */
static double planned_latency(const struct writer *w, const struct node *node) {
    if (!node->request)
        return node->cost.latency;
    enum space space = node->in->space;
    return space == SPACE_SHARED || space == SPACE_CONST ? w->f->shared_latency
                                                         : w->f->dram_latency;
}

static double sources_ready(const struct writer *w, const struct node *node) {
    double ready = 0;
    for (uint32_t i = 0; i < node->before_count; i++) {
        const struct node *before = node_at(w, node->before[i]);
        if (!before->issued)
            return -1;
        bool crosses = before->cost.unit != node->cost.unit && before->cost.latency > 0 &&
                       node->cost.issue > 0;
        ready = MAX(ready, before->ready + (crosses ? w->f->crossing_latency : 0));
    }
    return ready;
}

/* The registers that issuing a node frees. With `commit`, it is issued. */
static uint32_t words_freed(struct writer *w, const struct node *node, bool commit) {
    uint32_t freed = 0;
    for (uint32_t i = 0; i < node->source_count; i++)
        freed += --node_at(w, node->before[i])->users ? 0 : node_at(w, node->before[i])->words;
    for (uint32_t i = 0; !commit && i < node->source_count; i++)
        node_at(w, node->before[i])->users++;
    return freed;
}

/* Moving an instruction ahead takes a register for its result, unless it frees one. */
static bool has_room(struct writer *w, const struct node *node) {
    uint32_t taken = node->users ? node->words : 0;
    return w->words + taken <= w->facts->program->assembled.registers ||
           taken <= words_freed(w, node, false);
}

/* Fills `order` with the nodes' indices. The piece's last instruction stays last. */
static void choose_order(struct writer *w, uint32_t *order) {
    size_t count = w->nodes.count, oldest = 0;
    for (size_t i = count; i--;) {
        struct node *node = &w->nodes.at[i];
        node->height += planned_latency(w, node) + node->cost.issue;
        for (uint32_t k = 0; k < node->before_count; k++)
            node_at(w, node->before[k])->height =
                MAX(node_at(w, node->before[k])->height, node->height);
    }
    double now = 0;
    for (size_t done = 0; done < count; done++) {
        while (w->nodes.at[oldest].issued)
            oldest++;
        struct node *best = &w->nodes.at[oldest];
        double best_start = MAX(now, sources_ready(w, best));
        for (struct node *node = best + 1; node < w->nodes.at + count - 1; node++) {
            double ready = node->issued ? -1 : sources_ready(w, node), start = MAX(now, ready);
            if (ready >= 0 &&
                (start < best_start || (start == best_start && node->height > best->height)) &&
                has_room(w, node))
                best = node, best_start = start;
        }
        w->words += (best->users ? best->words : 0) - words_freed(w, best, true);
        best->issued = true;
        best->ready = best_start + planned_latency(w, best);
        now = best_start + best->cost.issue;
        order[done] = (uint32_t)(best - w->nodes.at);
    }
}

static void add_beat(struct writer *w, double *since, double now, struct beat beat) {
    beat.after = (float)(now - *since);
    *since = now;
    PUSH(w->plan->beats, beat);
}

/* A unit is free again `busy` cycles after it takes an instruction. Loads count as instant. */
static struct tune play(struct writer *w, const uint32_t *order) {
    struct tune tune = {.first_beat = (uint32_t)w->plan->beats.count};
    double now = 0, since = 0, unit_free[UNITS] = {0};
    struct map awaited = {0}, in_flight = {0}; /* by value */
    uint8_t batch = 0;
    for (size_t i = 0; i < w->nodes.count; i++) {
        struct node *node = &w->nodes.at[order[i]];
        const struct cost *cost = &node->cost;
        double ready = sources_ready(w, node);
        for (uint32_t k = 0; k < node->wait_count; k++)
            if (!(*map_at(&awaited, node->waits[k]))++)
                add_beat(w, &since, now, (struct beat){.waits = true, .value = node->waits[k] - 1});
        for (uint32_t k = 0; k < node->wait_count; k++) {
            if (map_get(&in_flight, node->waits[k])) {
                map_clear(&in_flight);
                batch++;
            }
        }
        if (cost->issue <= 0) {
            node->ready = ready;
            continue;
        }
        if (node->in->guard && node->in->unit >= UNIT_BRANCH && node->before_count)
            ready += w->f->compare_latency - w->f->plain_latency;
        now = MAX(now, MAX(ready, unit_free[cost->unit]));
        if (node->request) {
            add_beat(w, &since, now,
                     (struct beat){.request = node->request - 1, .value = node->value - 1});
            *map_at(&awaited, node->value) = 0;
            *map_at(&in_flight, node->value) = node->in->space <= SPACE_GLOBAL;
            w->plan->batches[node->request - 1] = batch % BATCHES;
        }
        node->ready = now + cost->latency;
        unit_free[cost->unit] = now + cost->busy;
        now += cost->stalls ? cost->latency : cost->issue;
        tune.busy[BOUND_ISSUE] += cost->issue;
        tune.busy[cost->unit] += cost->busy;
    }
    map_free(&awaited), map_free(&in_flight);
    tune.tail = (float)(now - since);
    tune.end_beat = (uint32_t)w->plan->beats.count;
    return tune;
}

static struct tune write_tune(struct writer *w, const struct piece *piece, uint32_t copies) {
    const struct inst *last = &w->facts->program->as_written.at[piece->end - 1];
    w->tune++;
    w->nodes.count = w->stores.count = 0;
    w->words = OTHER_REGISTERS;
    for (uint32_t copy = 0; copy < copies; copy++)
        for (uint32_t pc = piece->first; pc < piece->end; pc++)
            add_node(w, pc, copy, copies, last);
    uint32_t *order = xcalloc(w->nodes.count, sizeof *order);
    choose_order(w, order);
    struct tune tune = play(w, order);
    free(order);
    return tune;
}

static void find_loaded(struct writer *w) {
    for (const struct inst *in = w->facts->first; in < w->facts->end; in++) {
        uint32_t value = 0;
        if (is_load(w->facts, in))
            value = 1 + w->plan->sites[in - w->facts->program->as_written.at].slot;
        else if (in->unit == UNIT_ALU && is_renaming(w->facts, in) && is_register(in->src[0]))
            value = w->loaded[register_number(in->src[0])];
        for (unsigned i = 0; value && i < in->results; i++)
            if (is_register(in->dst[i]))
                w->loaded[register_number(in->dst[i])] = value;
    }
}

void tunes_write(struct plan *plan, size_t first_piece, const struct facts *facts,
                 const struct routine *routine, const struct figures *figures) {
    struct writer w = {.plan = plan,
                       .facts = facts,
                       .f = figures,
                       .loaded = xcalloc(routine->registers, sizeof *w.loaded),
                       .holders = xcalloc(routine->registers, sizeof *w.holders)};
    find_loaded(&w);
    for (size_t i = first_piece; i < plan->pieces.count; i++) {
        struct piece *piece = &plan->pieces.at[i];
        piece->once = write_tune(&w, piece, 1);
        if (piece->is_unrolled)
            piece->unrolled = write_tune(&w, piece, COPIES);
    }
    RELEASE(w.nodes);
    RELEASE(w.stores);
    free(w.loaded), free(w.holders);
}
