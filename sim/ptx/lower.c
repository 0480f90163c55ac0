#include "ptx/lower.h"

bool take(struct lowering *l, const char *modifier) {
    EACH_LANE (i, l->left) {
        if (token_is(l->modifiers[i], modifier)) {
            l->left &= ~(1u << i);
            return true;
        }
    }
    return false;
}

int take_one_of(struct lowering *l, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (take(l, names[i]))
            return i;
    return -1;
}

enum space take_space(struct lowering *l) {
    int found = TAKE_ONE_OF(l, ".global", ".shared", ".shared::cta", ".shared::cluster");
    return found < 0 ? SPACE_GENERIC : found ? SPACE_SHARED : SPACE_GLOBAL;
}

bool has_next(const struct lowering *l) {
    return !token_is(l->d->lx.token, ";");
}

/* Operands that run out are a form that warpsim lacks. */
static bool expects_next(struct lowering *l) {
    l->d->unknown |= !has_next(l);
    return !l->d->unknown;
}

operand next_value(struct lowering *l, enum type type) {
    struct decoder *d = l->d;
    operand value = !expects_next(l)          ? constant(d, 0)
                    : lex_accept(&d->lx, "_") ? new_register(d, type_bits(type) == 64)
                                              : parse_source(d, type);
    lex_accept(&d->lx, ",");
    return value;
}

struct operand_list next_list(struct lowering *l, enum type type) {
    struct lexer *lx = &l->d->lx;
    struct operand_list list = {0};
    bool braced = lex_accept(lx, "{");
    do
        list.at[list.count++] = next_value(l, type);
    while (braced && list.count < MAX_LISTED && !lex_accept(lx, "}"));
    lex_accept(lx, ",");
    return list;
}

struct operand_list next_results(struct lowering *l, enum type type) {
    struct operand_list list = next_list(l, type);
    for (unsigned i = 0; i < list.count; i++)
        l->d->unknown |= !is_register(list.at[i]);
    return list;
}

struct address next_address(struct lowering *l, enum space space) {
    struct inst in = {.space = (uint8_t)space};
    if (expects_next(l))
        parse_address(l->d, &in);
    lex_accept(&l->d->lx, ",");
    return (struct address){in.src[0], in.offset, in.space};
}

void put(struct lowering *l, struct inst in) {
    in.guard = in.guard ? in.guard : l->guard;
    in.source_type = in.source_type ? in.source_type : in.type;
    in.elements = MAX(in.elements, 1);
    emit(l->d, in);
}

void assign(struct lowering *l, operand to, operand from, enum type type) {
    compute(l, OP_MOV, type, from, 0);
    LAST(l->d->program->code).dst[0] = to;
}

operand compute(struct lowering *l, enum op op, enum type type, operand a, operand b) {
    operand result = new_register(l->d, type_bits(type) == 64);
    bool widens = op == OP_MUL && type_bits(type) == 64;
    put(l, (struct inst){.op = (uint8_t)op,
                         .type = (uint8_t)(widens ? TY_U32 : type),
                         .mode = widens         ? MODE_WIDE
                                 : op == OP_MUL ? MODE_LO
                                                : MODE_NONE,
                         .flags = F_SYNTHETIC,
                         .results = 1,
                         .dst = {result},
                         .sources = b ? 2 : 1,
                         .src = {a, b}});
    return result;
}

operand condition(struct lowering *l, enum mode mode, operand a, operand b) {
    operand result = new_register(l->d, false);
    emit(l->d, (struct inst){.op = OP_SETP,
                             .type = TY_U32,
                             .source_type = TY_U32,
                             .mode = (uint8_t)mode,
                             .combiner = l->guard ? BY_AND : BY_NONE,
                             .flags = F_SYNTHETIC,
                             .results = 1,
                             .dst = {result},
                             .sources = l->guard ? 3 : 2,
                             .src = {a, b, l->guard}});
    return result;
}

struct inst access_of(enum op op, struct address address, uint32_t bytes, const operand *values) {
    uint8_t count = (uint8_t)MAX(bytes / 4, 1);
    struct inst in = {.op = (uint8_t)op,
                      .type = bytes < 4 ? TY_U8 + bytes / 2 : TY_U32,
                      .elements = count,
                      .space = (uint8_t)address.space,
                      .offset = address.offset,
                      .results = op == OP_LD ? count : 0,
                      .sources = op == OP_LD ? 1 : 1 + count,
                      .src = {address.base}};
    memcpy(op == OP_LD ? in.dst : in.src + 1, values, count * sizeof *values);
    return in;
}

/* The lowest lane of those that meet. */
static void lower_elect(struct lowering *l) {
    struct decoder *d = l->d;
    operand lane = next_results(l, TY_U32).at[0];
    d->unknown |= !take(l, ".sync") || !lex_accept(&d->lx, "|");
    operand is_chosen = next_results(l, TY_PRED).at[0], members = next_value(l, TY_U32);
    operand own = read_special(d, SR_LANEID, 0, false);
    put(l, (struct inst){.op = OP_REDUX,
                         .type = TY_U32,
                         .combiner = BY_MIN,
                         .results = 1,
                         .dst = {lane},
                         .sources = 2,
                         .src = {own, members}});
    assign(l, is_chosen, condition(l, MODE_EQ, lane, own), TY_PRED);
}

/* The launch before has always ended by now, but the check of streams wants to know who waits. */
static void lower_grid_dependency(struct lowering *l) {
    if (take(l, ".wait"))
        l->d->program->waits_for_launch = true;
    else
        l->d->unknown |= !take(l, ".launch_dependents");
    put(l, (struct inst){.op = OP_NOTHING});
}

static lowerer *lowerer_of(struct token name) {
    static const struct {
        const char *name;
        lowerer *lower;
    } all[] = {{"wmma", lower_wmma},
               {"mma", lower_mma},
               {"ldmatrix", lower_matrix_rows},
               {"stmatrix", lower_matrix_rows},
               {"movmatrix", lower_movmatrix},
               {"cp", lower_copy},
               {"mbarrier", lower_mbarrier},
               {"tex", lower_texture},
               {"tld4", lower_texture},
               {"suld", lower_surface},
               {"sust", lower_surface},
               {"elect", lower_elect},
               {"griddepcontrol", lower_grid_dependency}};
    for (size_t i = 0; i < COUNT(all); i++)
        if (token_is(name, all[i].name))
            return all[i].lower;
    return NULL;
}

bool lower_instruction(struct decoder *d, operand guard) {
    struct lexer *lx = &d->lx;
    lowerer *lower = lowerer_of(lx->token);
    if (!lower)
        return false;
    size_t first = d->program->code.count;
    struct lowering l = {.d = d, .guard = guard, .name = lex_take(lx)};
    for (unsigned i = 0; i < MAX_MODIFIERS && lx->token.kind == T_DIRECTIVE; i++) {
        l.modifiers[i] = lex_take(lx);
        l.left |= 1u << i;
    }
    d->unknown = false;
    lower(&l);
    if (!d->unknown && !l.left && lex_accept(lx, ";"))
        return true;
    d->program->code.count = first;
    lex_seek(lx, l.name.text);
    return false;
}
