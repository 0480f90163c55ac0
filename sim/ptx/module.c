#include "ptx/module.h"

#include <stdio.h>

enum { MAX_VARIABLE_BYTES = INT32_MAX };

enum type type_named(struct token directive) {
    static const struct {
        const char *name;
        enum type type;
    } names[] = {
        {".b32", TY_U32},   {".u32", TY_U32},     {".s32", TY_S32},       {".f32", TY_F32},
        {".b64", TY_U64},   {".u64", TY_U64},     {".s64", TY_S64},       {".f64", TY_F64},
        {".b16", TY_U16},   {".u16", TY_U16},     {".s16", TY_S16},       {".f16", TY_F16},
        {".b8", TY_U8},     {".u8", TY_U8},       {".s8", TY_S8},         {".pred", TY_PRED},
        {".bf16", TY_BF16}, {".f16x2", TY_F16X2}, {".bf16x2", TY_BF16X2},
    };
    for (size_t i = 0; i < COUNT(names); i++)
        if (token_is(directive, names[i].name))
            return names[i].type;
    return TY_NONE;
}

uint64_t literal_bits(struct token number, enum type type) {
    if (number.kind == T_INTEGER)
        return type == TY_PRED ? number.bits != 0 : number.bits;
    uint32_t narrow = (uint32_t)number.bits;
    float single;
    double real;
    if (number.single && type == TY_F64) {
        memcpy(&single, &narrow, sizeof single);
        real = single;
        memcpy(&number.bits, &real, sizeof real);
    } else if (!number.single && type == TY_F32) {
        memcpy(&real, &number.bits, sizeof real);
        single = (float)real;
        memcpy(&narrow, &single, sizeof single);
        return narrow;
    }
    return number.bits;
}

struct declaration parse_declaration(struct lexer *lx) {
    struct declaration d = {0};
    uint64_t elements = 1;
    bool pointer = false; /* `.ptr .global .align 1` describes what is pointed to */
    while (lx->token.kind == T_DIRECTIVE) {
        struct token word = lex_take(lx);
        if (token_is(word, ".align")) {
            uint32_t align = (uint32_t)lex_count(lx, 1 << 16);
            d.align = pointer ? d.align : align;
        } else if (token_is(word, ".attribute")) {
            lex_expect(lx, "(");
            d.managed = lex_accept(lx, ".managed");
            lex_skip_past(lx, ")");
        } else if (token_is(word, ".v2") || token_is(word, ".v4")) {
            elements = (uint64_t)(word.text[2] - '0');
        } else if (type_named(word)) {
            d.type = type_named(word);
        } else if (token_is(word, ".ptr")) {
            pointer = true;
        } else if (!pointer) {
            lex_fail(lx, "'%.*s' is not a type that warpsim knows", TOKEN_TEXT(word));
        }
    }
    if (!d.type)
        lex_fail(lx, "a declaration has no type");
    d.name = lex_take_kind(lx, T_WORD, "a name");
    uint64_t bytes = elements * type_bytes(d.type);
    d.align = MAX(d.align, (uint32_t)bytes);
    while (lex_accept(lx, "[")) {
        bytes *= token_is(lx->token, "]") ? 0 : lex_count(lx, MAX_VARIABLE_BYTES);
        if (bytes > MAX_VARIABLE_BYTES)
            lex_fail(lx, "'%.*s' is larger than 2 GiB", TOKEN_TEXT(d.name));
        lex_expect(lx, "]");
    }
    d.bytes = (uint32_t)bytes;
    return d;
}

/* `name`, `generic(name)+8`, or either inside `0xFF00(...)`, which stands for one of its bytes. */
static void parse_address_value(struct lexer *lx, struct variable *v, bool keep) {
    struct relocation r = {.offset = (uint32_t)v->initial.count};
    bool generic = lex_accept(lx, "generic");
    if (generic)
        lex_expect(lx, "(");
    r.symbol = lex_take_kind(lx, T_WORD, "a name");
    if (generic)
        lex_expect(lx, ")");
    r.addend = lex_offset(lx);
    if (keep)
        PUSH(v->relocations, r);
}

static void parse_value(struct lexer *lx, struct variable *v, enum type type) {
    uint64_t bits = 0;
    if (lx->token.kind == T_WORD) {
        parse_address_value(lx, v, true);
    } else {
        bits = literal_bits(lex_number(lx), type);
        if (lex_accept(lx, "(")) {
            parse_address_value(lx, v, bits == 0xff); /* the first byte places all eight */
            lex_expect(lx, ")");
            bits = 0;
        }
    }
    for (unsigned i = 0; i < type_bytes(type); i++)
        PUSH(v->initial, (uint8_t)(bits >> 8 * i));
}

static void parse_variable(struct lexer *lx, struct module *m, enum space space, bool external) {
    struct declaration d = parse_declaration(lx);
    PUSH(m->variables, (struct variable){.name = xstrndup(d.name.text, d.name.length),
                                         .space = space,
                                         .bytes = d.bytes,
                                         .align = d.align,
                                         .managed = d.managed,
                                         .external = external});
    uint64_t *known = map_at(&m->variable_names, token_hash(d.name));
    if (!*known || !external) /* in linked files, the definition may have come first */
        *known = m->variables.count;
    struct variable *v = &LAST(m->variables);
    if (lex_accept(lx, "="))
        while (!token_is(lx->token, ";"))
            if (!lex_accept(lx, ",") && !lex_accept(lx, "{") && !lex_accept(lx, "}"))
                parse_value(lx, v, d.type);
    if (!v->bytes)
        v->bytes = (uint32_t)v->initial.count;
    if (v->initial.count > v->bytes ||
        (v->relocations.count && LAST(v->relocations).offset + 8 > v->bytes))
        lex_fail(lx, "'%.*s' has more initial values than room", TOKEN_TEXT(d.name));
    lex_expect(lx, ";");
}

static const char *skip_optional_group(struct lexer *lx, const char *open, const char *close) {
    const char *start = lx->token.text;
    if (!token_is(lx->token, open))
        return NULL;
    lex_skip_group(lx, open, close);
    return start;
}

static void parse_function(struct lexer *lx, struct module *m, bool is_kernel) {
    struct function f = {.is_kernel = is_kernel};
    f.results = skip_optional_group(lx, "(", ")");
    struct token name = lex_take_kind(lx, T_WORD, "a function's name");
    f.params = skip_optional_group(lx, "(", ")");
    while (!token_is(lx->token, "{") && !token_is(lx->token, ";")) {
        if (lex_accept(lx, ".maxntid") || lex_accept(lx, ".reqntid")) {
            f.max_threads = 1;
            do
                f.max_threads *= (uint32_t)lex_count(lx, 1024);
            while (lex_accept(lx, ","));
        } else if (lex_accept(lx, ".reqnctapercluster")) {
            f.has_clusters = true;
        } else if (lex_accept(lx, ".pragma")) {
            lex_skip_past(lx, ";");
        } else {
            lex_take(lx); /* hints for the assembler */
        }
    }
    f.body = skip_optional_group(lx, "{", "}");
    if (!f.body)
        lex_expect(lx, ";");

    int known = module_function(m, token_hash(name));
    if (known < 0) {
        f.name = xstrndup(name.text, name.length);
        PUSH(m->functions, f);
        *map_at(&m->function_names, token_hash(name)) = m->functions.count;
    } else if (f.body) {
        f.name = m->functions.at[known].name;
        m->functions.at[known] = f;
    }
}

/* Undoes C's escapes; a name that is not ASCII comes as octal ones. */
static char *unquote(struct token string) {
    char *text = xstrndup(string.text + 1, string.length - 2), *to = text;
    for (const char *p = text; *p; to++) {
        if (*p == '\\' && strspn(p + 1, "01234567") >= 3) {
            *to = (char)((p[1] - '0') << 6 | (p[2] - '0') << 3 | (p[3] - '0'));
            p += 4;
        } else {
            p += *p == '\\' && p[1];
            *to = *p++;
        }
    }
    *to = 0;
    return text;
}

static void parse_file(struct lexer *lx, struct module *m) {
    uint32_t number = (uint32_t)lex_count(lx, UINT16_MAX);
    struct token name = lex_take_kind(lx, T_STRING, "a file name");
    PUSH(m->files, (struct source_file){.number = number, .path = unquote(name)});
    struct source_file *file = &LAST(m->files);
    if (lx->token.kind == T_STRING) { /* clang writes the folder, then the name */
        char *folder = file->path, *rest = unquote(lx->token);
        file->path = xformat("%s/%s", folder, rest);
        free(folder);
        free(rest);
        lex_take(lx);
    }
    file->toolkit = is_toolkit_file(file->path);
    while (lex_accept(lx, ","))
        lex_number(lx);
}

static void parse_header(struct lexer *lx, struct module *m) {
    lex_expect(lx, ".version");
    lex_number(lx);
    lex_expect(lx, ".target");
    do {
        struct token word = lex_take_kind(lx, T_WORD, "a target");
        if (!strncmp(word.text, "sm_", 3))
            m->target = (unsigned)strtoul(word.text + 3, NULL, 10);
    } while (lex_accept(lx, ","));
    lex_expect(lx, ".address_size");
    lex_expect(lx, "64");
}

static void parse_item(struct lexer *lx, struct module *m) {
    bool external = lex_accept(lx, ".extern");
    (void)(lex_accept(lx, ".visible") || lex_accept(lx, ".weak") || lex_accept(lx, ".common"));
    struct token word = lex_take_kind(lx, T_DIRECTIVE, "a declaration");
    if (token_is(word, ".entry") || token_is(word, ".func")) {
        parse_function(lx, m, token_is(word, ".entry"));
    } else if (token_is(word, ".global")) {
        parse_variable(lx, m, SPACE_GLOBAL, external);
    } else if (token_is(word, ".const")) {
        parse_variable(lx, m, SPACE_CONST, external);
    } else if (token_is(word, ".shared")) {
        parse_variable(lx, m, SPACE_SHARED, external);
    } else if (token_is(word, ".file")) {
        parse_file(lx, m);
    } else if (token_is(word, ".section")) {
        lex_take(lx);
        lex_skip_group(lx, "{", "}");
    } else if (token_is(word, ".pragma")) {
        lex_skip_past(lx, ";");
    } else {
        lex_fail(lx, "'%.*s' is not a directive that warpsim knows", TOKEN_TEXT(word));
    }
}

static bool parse_all(struct lexer *lx, struct module *m) {
    if (setjmp(lx->escape))
        return false;
    lex_seek(lx, m->text);
    parse_header(lx, m);
    while (lx->token.kind != T_END)
        parse_item(lx, m);
    EACH (v, m->variables) {
        EACH (r, v->relocations) {
            uint64_t hash = token_hash(r->symbol);
            if (module_variable(m, hash) < 0 && module_function(m, hash) < 0)
                lex_fail(lx, "'%.*s' is not declared", TOKEN_TEXT(r->symbol));
        }
    }
    return true;
}

struct module *module_parse(const char *text, char *error) {
    struct module *m = xcalloc(1, sizeof *m);
    struct lexer lx = {.start = text, .error = error};
    m->text = text;
    if (parse_all(&lx, m))
        return m;
    module_free(m);
    return NULL;
}

void module_free(struct module *m) {
    EACH (v, m->variables) {
        free(v->name);
        RELEASE(v->initial);
        RELEASE(v->relocations);
    }
    EACH (f, m->functions)
        free(f->name);
    EACH (file, m->files)
        free(file->path);
    RELEASE(m->variables);
    RELEASE(m->functions);
    RELEASE(m->files);
    map_free(&m->variable_names);
    map_free(&m->function_names);
    free(m);
}

int module_variable(const struct module *m, uint64_t name_hash) {
    return (int)map_get(&m->variable_names, name_hash) - 1;
}

int module_function(const struct module *m, uint64_t name_hash) {
    return (int)map_get(&m->function_names, name_hash) - 1;
}

const struct source_file *module_file(const struct module *m, uint32_t number) {
    EACH (file, m->files)
        if (file->number == number)
            return file;
    return NULL;
}
