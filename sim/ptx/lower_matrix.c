/* wmma, mma, ldmatrix, stmatrix and movmatrix: the warp meets, puts registers on the stage, applies
 * a form (matrix.h), and takes the result off again. Memory is reached in pieces of 16 bytes. */
#include "ptx/lower.h"

#include <stdio.h>

enum { PIECE_BYTES = 16 };

struct shape {
    unsigned m, n, k;
};

static bool is_side(unsigned size, unsigned least) {
    return size >= least && size <= MAX_MATRIX_SIDE && !(size & (size - 1));
}

static struct shape take_shape(struct lowering *l) {
    for (unsigned m = 8; is_side(m, 8); m *= 2) {
        for (unsigned n = 8; m * n <= 256; n *= 2) {
            for (unsigned k = 4; is_side(k, 4) && MAX(m, n) * k <= MAX_TILE; k *= 2) {
                char name[40];
                snprintf(name, sizeof name, ".m%un%uk%u", m, n, k);
                if (take(l, name))
                    return (struct shape){m, n, k};
            }
        }
    }
    l->d->unknown = true;
    return (struct shape){8, 8, 4};
}

/* The first type that is left, or `otherwise`. */
static enum type take_type(struct lowering *l, enum type otherwise) {
    EACH_LANE (i, l->left) {
        enum type type = token_is(l->modifiers[i], ".tf32") ? TY_F32 : type_named(l->modifiers[i]);
        if (type) {
            l->left &= ~(1u << i);
            return type;
        }
    }
    return otherwise;
}

static uint32_t register_bytes(enum type type) {
    return MAX(type_bytes(type), 4);
}

static uint32_t registers_of(const struct tile *t) {
    return t->rows * t->columns * type_bytes(t->type) / register_bytes(t->type) / LANES;
}

/* Which lane holds which element, as the PTX reference draws it for mma and as an H100 does it for
 * wmma. Four lanes share a line, `run` neighbours each, and so a warp holds a patch of 8 lines. */
static struct tile fragment(enum type type, uint32_t rows, uint32_t columns, char role,
                            uint32_t start) {
    struct tile t = {.type = type, .rows = rows, .columns = columns};
    uint32_t size = type_bytes(type), held = size == 1 ? 4 : size == 2 ? 2 : 1;
    bool turned = role == 'b' || (role == 'c' && columns == MAX_MATRIX_SIDE);
    uint32_t lines = turned ? columns : rows, length = turned ? rows : columns;
    uint32_t run = role == 'c' ? 2 : held, across = MAX(length / (4 * run), 1);
    uint32_t down = lines == 8 || (role == 'b' && lines == 16) ? 1 : 2;
    for (uint32_t i = 0; i < rows * columns; i++) {
        uint32_t line = turned ? i % columns : i / columns;
        uint32_t along = turned ? i / columns : i % columns;
        uint32_t patch = line / 8 % down + down * (along / (4 * run) + across * (line / 8 / down));
        uint32_t lane = line % 8 * 4 + along / run % 4, element = patch * run + along % run;
        t.at[i] = (uint16_t)(start + (element / held * LANES + lane) * register_bytes(type) +
                             element % held * size);
    }
    return t;
}

static void put_form(struct lowering *l, struct matrix_form *form, uint32_t flags) {
    struct program *p = l->d->program;
    const struct token *last = l->modifiers + MAX_MODIFIERS - 1;
    while (last > l->modifiers && !last->length)
        last--;
    if (l->d->unknown)
        return;
    form->name = hash_bytes(l->name.text, (size_t)(last->text + last->length - l->name.text));
    size_t index = 0;
    while (index < p->matrices.count && p->matrices.at[index].name != form->name)
        index++;
    if (index == p->matrices.count)
        PUSH(p->matrices, *form);
    put(l, (struct inst){.op = form->moves ? OP_REARRANGE : OP_MMA,
                         .type = (uint8_t)form->a.type,
                         .flags = flags,
                         .target = (uint32_t)index});
    if (!form->moves && is_float(form->a.type))
        LAST(p->code).flops = 2 * form->d.rows * form->d.columns * form->a.columns / LANES;
}

static void meet(struct lowering *l) {
    l->d->unknown |= !take(l, ".sync");
    take(l, ".aligned");
    put(l, (struct inst){.op = OP_SYNCWARP,
                         .flags = F_ALIGNED | F_SYNTHETIC,
                         .sources = 1,
                         .src = {constant(l->d, ALL_LANES)}});
}

/* Puts registers on the stage from `start` on, or takes them off it. Returns where they end. */
static uint32_t stage(struct lowering *l, enum op op, const struct operand_list *list,
                      uint32_t bytes, uint32_t start) {
    struct inst in = {.op = (uint8_t)op, .flags = F_SYNTHETIC, .offset = start};
    l->d->unknown |= start + list->count * bytes * LANES > STAGE_BYTES;
    for (unsigned i = 0; i < list->count; i++) {
        operand o = bytes == 4 && !is_register(list->at[i]) ? narrowed(list->at[i]) : list->at[i];
        l->d->unknown |= (o & IS_WIDE ? 8 : 4) != bytes;
        *(op == OP_STAGE ? &in.src[in.sources++] : &in.dst[in.results++]) = o;
        start += bytes * LANES;
        if (i % MAX_RESULTS == MAX_RESULTS - 1 || i + 1 == list->count) {
            put(l, in);
            in.sources = in.results = 0;
            in.offset = start;
        }
    }
    return start;
}

/* wmma gives a fragment of halves eight registers, which repeat the elements. */
static uint32_t listed_for(const struct lowering *l, const struct tile *t, char role) {
    return token_is(l->name, "wmma") && role != 'c' && t->type == TY_F16 ? 8 : registers_of(t);
}

static struct tile stage_source(struct lowering *l, enum type type, uint32_t rows, uint32_t columns,
                                char role, uint32_t *start) {
    struct tile t = fragment(type, rows, columns, role, *start);
    struct operand_list list = next_list(l, type);
    l->d->unknown |= list.count != listed_for(l, &t, role);
    list.count = MIN(list.count, registers_of(&t));
    *start = stage(l, OP_STAGE, &list, register_bytes(type), *start);
    return t;
}

static bool can_multiply(enum type factor, enum type total) {
    if (type_bits(factor) == 8)
        return total == TY_S32;
    if (factor == TY_F64)
        return total == TY_F64;
    return factor >= TY_F16 && factor <= TY_F32 &&
           (total == TY_F32 || (total == TY_F16 && factor == TY_F16));
}

static void multiply(struct lowering *l, bool is_wmma) {
    struct shape s = take_shape(l);
    enum type d = take_type(l, TY_NONE), a = take_type(l, TY_NONE), b = take_type(l, TY_NONE);
    enum type c = take_type(l, a);
    a = b ? a : TY_F16; /* wmma names only the sums' types when it multiplies halves */
    b = b ? b : TY_F16;
    take(l, ".rn");
    l->d->unknown |= !can_multiply(a, c) || !can_multiply(b, d) || type_bits(a) != type_bits(b) ||
                     s.k * type_bytes(a) < PIECE_BYTES;
    if (l->d->unknown)
        return;
    struct operand_list results = next_results(l, d);
    struct matrix_form form = {.saturates = !is_float(d) && take(l, ".satfinite"),
                               .group = is_wmma && a == TY_F32 ? 4 : s.k};
    uint32_t end = 0;
    meet(l);
    form.a = stage_source(l, a, s.m, s.k, 'a', &end);
    form.b = stage_source(l, b, s.k, s.n, 'b', &end);
    form.c = stage_source(l, c, s.m, s.n, 'c', &end);
    form.d = fragment(d, s.m, s.n, 'c', 0);
    l->d->unknown |= results.count != registers_of(&form.d);
    put_form(l, &form, 0);
    stage(l, OP_UNSTAGE, &results, register_bytes(d), 0);
}

void lower_mma(struct lowering *l) {
    l->d->unknown |= !take(l, ".row") || !take(l, ".col");
    multiply(l, false);
}

/* Memory that a warp reaches in pieces: lane by lane, and then again `step` bytes further on. */
struct pieces {
    struct address address;
    uint32_t count, bytes, step;
};

static uint16_t staged_at(const struct pieces *p, uint32_t piece, uint32_t byte) {
    return (uint16_t)(piece / LANES * p->bytes * LANES + byte / 4 * ROW_BYTES + piece % LANES * 4 +
                      byte % 4);
}

static void reach(struct lowering *l, struct pieces p, bool stores) {
    operand guard = l->guard;
    if (p.count < LANES)
        l->guard =
            condition(l, MODE_LT, read_special(l->d, SR_LANEID, 0, false), constant(l->d, p.count));
    for (uint32_t done = 0; done < p.count; done += LANES, p.address.offset += p.step) {
        struct operand_list words = {0};
        while (words.count < p.bytes / 4)
            words.at[words.count++] = new_register(l->d, false);
        if (stores)
            stage(l, OP_UNSTAGE, &words, 4, done * p.bytes);
        put(l, access_of(stores ? OP_ST : OP_LD, p.address, p.bytes, words.at));
        if (!stores)
            stage(l, OP_STAGE, &words, 4, done * p.bytes);
    }
    l->guard = guard;
}

/* The form is given as for a load: from the pieces to the registers. */
static void load_or_store(struct lowering *l, struct matrix_form *form, struct pieces pieces,
                          const struct operand_list *registers, uint32_t bytes, bool stores) {
    meet(l);
    if (stores) {
        struct tile in_memory = form->a;
        form->a = form->d;
        form->d = in_memory;
        stage(l, OP_STAGE, registers, bytes, 0);
        put_form(l, form, F_SYNTHETIC);
        reach(l, pieces, true);
    } else {
        reach(l, pieces, false);
        put_form(l, form, F_SYNTHETIC);
        stage(l, OP_UNSTAGE, registers, bytes, 0);
    }
}

/* Neighbouring lanes take neighbouring lines, as they do in ldmatrix. */
static struct address piece_address(struct lowering *l, struct address tile, operand stride,
                                    uint32_t size, uint32_t lines, uint32_t piece_bytes) {
    struct decoder *d = l->d;
    enum type type = tile.base & IS_WIDE ? TY_S64 : TY_S32;
    operand lane = read_special(d, SR_LANEID, 0, false);
    operand line = compute(l, OP_AND, TY_U32, lane, constant(d, lines - 1));
    operand part = compute(l, OP_SHR, TY_U32, lane, constant(d, first_lane(lines)));
    operand element = compute(l, OP_ADD, TY_S32, compute(l, OP_MUL, TY_S32, line, stride),
                              compute(l, OP_MUL, TY_S32, part, constant(d, piece_bytes / size)));
    tile.base =
        compute(l, OP_ADD, type, tile.base, compute(l, OP_MUL, type, element, constant(d, size)));
    return tile;
}

static void move_tile(struct lowering *l, bool stores) {
    int which = TAKE_ONE_OF(l, ".a", ".b", ".c", ".d"), by_column = TAKE_ONE_OF(l, ".row", ".col");
    struct shape s = take_shape(l);
    enum type type = take_type(l, TY_NONE);
    enum space space = take_space(l);
    l->d->unknown |= which < 0 || by_column < 0 || stores != (which == 3) || type <= TY_PRED;
    if (l->d->unknown)
        return;
    char role = "abcc"[which];
    struct matrix_form form = {
        .d = fragment(type, role == 'b' ? s.k : s.m, role == 'a' ? s.k : s.n, role, 0)};
    uint32_t size = type_bytes(type), columns = form.d.columns, held = registers_of(&form.d);
    uint32_t lines = by_column ? columns : form.d.rows, length = by_column ? form.d.rows : columns;
    struct operand_list list = stores ? (struct operand_list){0} : next_results(l, type);
    struct address tile = next_address(l, space);
    list = stores ? next_list(l, type) : list;
    operand stride = has_next(l) ? next_value(l, TY_U32) : constant(l->d, length);
    l->d->unknown |= list.count != listed_for(l, &form.d, role) || s.k * size < PIECE_BYTES / 2;
    if (l->d->unknown)
        return;

    struct pieces p = {.bytes = MIN(length * size, PIECE_BYTES)};
    p.count = lines * length * size / p.bytes;
    p.step = LANES / lines * p.bytes;
    p.address = piece_address(l, tile, stride, size, lines, p.bytes);
    form.a.type = type;
    for (; form.moves < lines * length; form.moves++) {
        uint32_t row = form.moves / columns, column = form.moves % columns;
        uint32_t line = by_column ? column : row, byte = (by_column ? row : column) * size;
        form.a.at[form.moves] = staged_at(&p, line + byte / p.bytes * lines, byte % p.bytes);
    }
    if (size == 8) { /* a double's two words lie apart among the pieces */
        form.a.type = form.d.type = TY_U32;
        l->d->unknown |= 2 * form.moves > MAX_TILE;
        for (uint32_t i = 0, count = form.moves; i < count && !l->d->unknown; i++) {
            form.a.at[form.moves] = form.a.at[i] + ROW_BYTES;
            form.d.at[form.moves++] = form.d.at[i] + 4;
        }
    }
    struct operand_list distinct = list;
    distinct.count = held;
    load_or_store(l, &form, p, &distinct, register_bytes(type), stores);
    for (uint32_t i = held; i < list.count; i++)
        assign(l, list.at[i], list.at[i % held], TY_U32);
}

void lower_wmma(struct lowering *l) {
    int action = TAKE_ONE_OF(l, ".load", ".store", ".mma");
    if (action == 2) {
        l->d->unknown |= TAKE_ONE_OF(l, ".row", ".col") < 0;
        l->d->unknown |= TAKE_ONE_OF(l, ".row", ".col") < 0;
        multiply(l, true);
    } else {
        l->d->unknown |= action < 0;
        move_tile(l, action == 1);
    }
}

/* Element i of some 8 x 8 matrices of 16-bit values, which have a register each. */
static uint16_t in_register(uint32_t i, bool turned) {
    return (uint16_t)(2 * (turned ? i / 64 * 64 + i % 8 * 8 + i / 8 % 8 : i));
}

void lower_matrix_rows(struct lowering *l) {
    bool stores = token_is(l->name, "stmatrix"), turned = take(l, ".trans");
    int doublings = TAKE_ONE_OF(l, ".x1", ".x2", ".x4");
    enum space space = take_space(l);
    l->d->unknown |= doublings < 0 || !take(l, ".m8n8") || !take(l, ".b16");
    struct operand_list list = stores ? (struct operand_list){0} : next_results(l, TY_U32);
    struct pieces p = {.address = next_address(l, space), .bytes = PIECE_BYTES};
    list = stores ? next_list(l, TY_U32) : list;
    if (l->d->unknown || list.count != 1u << doublings) {
        l->d->unknown = true;
        return;
    }
    p.count = 8 * list.count;
    struct matrix_form form = {.a.type = TY_U16, .d.type = TY_U16};
    for (; form.moves < 8 * p.count; form.moves++) {
        form.a.at[form.moves] = staged_at(&p, form.moves / 8, form.moves % 8 * 2);
        form.d.at[form.moves] = in_register(form.moves, turned);
    }
    load_or_store(l, &form, p, &list, 4, stores);
}

void lower_movmatrix(struct lowering *l) {
    l->d->unknown |= !take(l, ".m8n8") || !take(l, ".trans") || !take(l, ".b16");
    struct operand_list to = next_results(l, TY_U32), from = next_list(l, TY_U32);
    struct matrix_form form = {.a.type = TY_U16, .d.type = TY_U16};
    for (; form.moves < 64; form.moves++) {
        form.a.at[form.moves] = in_register(form.moves, false);
        form.d.at[form.moves] = in_register(form.moves, true);
    }
    meet(l);
    stage(l, OP_STAGE, &from, 4, 0);
    put_form(l, &form, 0);
    stage(l, OP_UNSTAGE, &to, 4, 0);
}
