/* One PTX instruction becomes one or more of the program's. */
#include "ptx/decoder.h"

static void emit_jump(struct decoder *d, struct inst in) {
    struct token label = lex_take_kind(&d->lx, T_WORD, "a label");
    PUSH(d->jumps, (struct jump){(uint32_t)d->program->code.count, label});
    emit(d, in);
}

/* `brx.idx i, list` becomes a comparison and a branch for each label of the list. */
static void parse_indexed_branch(struct decoder *d, struct inst in) {
    struct lexer *lx = &d->lx;
    operand index = parse_source(d, TY_U32), hit = new_register(d, false);
    lex_expect(lx, ",");
    const struct symbol *list = lookup(d, token_hash(lex_take_kind(lx, T_WORD, "a label")));
    if (!list || list->kind != SYM_BRANCH_LIST)
        lex_fail(lx, "brx needs a list of branch targets");
    const char *resume = lx->token.text;
    lex_seek(lx, lx->start + list->value);
    uint64_t position = 0;
    do {
        emit(d, (struct inst){.op = OP_SETP,
                              .mode = MODE_EQ,
                              .type = TY_U32,
                              .source_type = TY_U32,
                              .combiner = in.guard ? BY_AND : BY_NONE,
                              .flags = F_SYNTHETIC,
                              .results = 1,
                              .dst = {hit},
                              .sources = in.guard ? 3 : 2,
                              .src = {index, constant(d, position), in.guard}});
        emit_jump(d,
                  (struct inst){.op = OP_BRA, .guard = hit, .flags = position ? F_SYNTHETIC : 0});
        position++;
    } while (lex_accept(lx, ","));
    lex_seek(lx, resume);
}

static void parse_call_list(struct decoder *d, slice_list *list) {
    struct lexer *lx = &d->lx;
    while (!lex_accept(lx, ")")) {
        const struct symbol *symbol = lookup(d, token_hash(lex_take(lx)));
        uint32_t start = window_start(AREA_ARGUMENTS);
        if (symbol && symbol->kind == SYM_FRAME && symbol->value >= start)
            PUSH(*list, (struct slice){(uint32_t)symbol->value - start, symbol->size});
        else
            d->unknown = true; /* arguments in registers, which compilers do not emit */
        lex_accept(lx, ",");
    }
}

static void parse_call(struct decoder *d, struct inst *in) {
    struct lexer *lx = &d->lx;
    struct program *p = d->program;
    in->target = (uint32_t)p->calls.count;
    PUSH(p->calls, (struct call){.function = -1});
    struct call *call = &LAST(p->calls);
    if (lex_accept(lx, "(")) {
        parse_call_list(d, &call->results);
        lex_expect(lx, ",");
    }
    struct token name = lex_take_kind(lx, T_WORD, "a function");
    in->src[0] = find_register(d, name);
    in->sources = in->src[0] != 0;
    if (in->sources) {
        for (uint32_t i = 0; i < p->module->functions.count; i++)
            if (!p->module->functions.at[i].is_kernel)
                require_function(d, i);
    } else {
        call->function = module_function(p->module, token_hash(name));
        if (call->function < 0 || p->module->functions.at[call->function].is_kernel)
            lex_fail(lx, "'%.*s' is not a device function", TOKEN_TEXT(name));
        require_function(d, (uint32_t)call->function);
    }
    if (lex_accept(lx, ",") && lex_accept(lx, "("))
        parse_call_list(d, &call->params);
    while (!token_is(lx->token, ";"))
        lex_take(lx); /* the prototype's name */
}

static bool has_results(const struct inst *in) {
    switch (unit_of(in->op)) {
    case UNIT_ALU:
        return true;
    case UNIT_BARRIER:
        return in->mode == MODE_RED;
    case UNIT_COLLECTIVE:
        return in->op != OP_SYNCWARP;
    default:
        return in->op == OP_LD || in->op == OP_ATOM || in->op == OP_ACTIVEMASK;
    }
}

static void parse_operands(struct decoder *d, struct inst *in) {
    struct lexer *lx = &d->lx;
    bool more = !token_is(lx->token, ";");
    if (more && has_results(in)) {
        parse_results(d, in);
        more = lex_accept(lx, ",");
    }
    if (more && (unit_of(in->op) == UNIT_MEMORY || in->op == OP_PREFETCH)) {
        parse_address(d, in);
        more = lex_accept(lx, ",");
    }
    if (more)
        parse_sources(d, in);
}

/* The carry flag is a register like any other: the last source, the second result. */
static void add_carry(struct decoder *d, struct inst *in) {
    if (in->op == OP_ADDC || in->op == OP_SUBC || in->op == OP_MADC)
        in->src[in->sources++] = d->carry;
    if ((in->flags & F_CARRY_OUT) && in->results == 1)
        in->dst[in->results++] = d->carry;
}

/* `mov %r, %tid.x` needs no register in between. */
static bool fold_special(struct decoder *d, const struct inst *in, size_t first) {
    struct program *p = d->program;
    if (in->op != OP_MOV || in->guard || in->results != 1 || in->sources != 1 ||
        p->code.count != first + 1)
        return false;
    LAST(p->code).dst[0] = in->dst[0];
    LAST(p->code).flags &= ~(uint32_t)F_SYNTHETIC;
    return true;
}

void parse_instruction(struct decoder *d) {
    struct lexer *lx = &d->lx;
    struct program *p = d->program;
    struct inst in = {0};
    if (lex_accept(lx, "@")) {
        in.guard = parse_source(d, TY_PRED);
        if (in.guard & IS_WIDE)
            lex_fail(lx, "a guard must be a predicate register");
    }
    if (lower_instruction(d, in.guard))
        return;
    const char *text = lx->token.text;
    size_t first = p->code.count;
    d->unknown = !parse_mnemonic(lx, &in);

    if (!d->unknown && unit_of(in.op) == UNIT_BRANCH) {
        (in.op == OP_BRA ? emit_jump : parse_indexed_branch)(d, in);
        lex_expect(lx, ";");
        return;
    }
    if (d->unknown)
        while (!token_is(lx->token, ";"))
            lex_take(lx);
    else if (in.op == OP_CALL)
        parse_call(d, &in);
    else
        parse_operands(d, &in);

    if (d->unknown || !is_known_form(&in)) { /* an error only if a thread gets there */
        PUSH(p->unsupported, xstrndup(text, MIN((size_t)(lx->token.text - text), 120)));
        emit(d, (struct inst){.op = OP_UNSUPPORTED,
                              .guard = in.guard,
                              .target = (uint32_t)p->unsupported.count - 1});
    } else if (!fold_special(d, &in, first)) {
        add_carry(d, &in);
        emit(d, in);
    }
    lex_expect(lx, ";");
}
