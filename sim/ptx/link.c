#include "ptx/link.h"

#include <stdio.h>

static bool is_any(struct token token, const char *const *words) {
    while (*words && !token_is(token, *words))
        words++;
    return *words;
}
#define IS_ANY(token, ...) is_any(token, (const char *const[]){__VA_ARGS__, NULL})

/* Notes the names that this part keeps to itself, but that an earlier one has too. */
static void find_clashes(struct lexer *lx, struct linked *all, struct map *clashes) {
    bool is_shared = false, names_next = false;
    while (lx->token.kind != T_END) {
        if (IS_ANY(lx->token, "(", "{")) {
            bool is_brace = token_is(lx->token, "{");
            lex_skip_group(lx, is_brace ? "{" : "(", is_brace ? "}" : ")");
            continue;
        }
        struct token token = lex_take(lx);
        is_shared |= IS_ANY(token, ".visible", ".extern", ".weak", ".common");
        names_next |= IS_ANY(token, ".func", ".entry", ".global", ".const", ".shared");
        if (token.kind != T_WORD || !names_next)
            continue;
        uint64_t *first_part = map_at(&all->names, token_hash(token));
        if (!*first_part)
            *first_part = all->parts;
        else if (*first_part != all->parts && !is_shared)
            *map_at(clashes, token_hash(token)) = true;
        is_shared = names_next = false;
    }
}

/* Renames those, and numbers the source files on from the earlier parts'. */
static void append(struct lexer *lx, struct linked *all, const struct map *clashes) {
    const char *copied = lx->start;
    uint32_t files_before = all->files;
    if (all->parts > 1) {
        lex_skip_past(lx, ".address_size");
        lex_take(lx);
        copied = lx->token.text;
    }
    for (bool names_file = false; lx->token.kind != T_END;) {
        struct token token = lex_take(lx);
        bool clashes_here = token.kind == T_WORD && map_get(clashes, token_hash(token));
        if (names_file || clashes_here) {
            char text[16];
            uint32_t number = names_file ? files_before + (uint32_t)token.bits : all->parts;
            text_append(&all->text, copied,
                        (size_t)(token.text - copied) + (names_file ? 0 : token.length));
            text_append(&all->text, text,
                        (size_t)snprintf(text, sizeof text, names_file ? "%u" : "$%u", number));
            copied = token.text + token.length;
            all->files = names_file ? MAX(all->files, number) : all->files;
        }
        names_file = IS_ANY(token, ".file", ".loc", "inlined_at");
    }
    text_append(&all->text, copied, strlen(copied));
    text_append(&all->text, "\n", 1);
}

static bool add(struct lexer *lx, struct linked *all, struct map *clashes) {
    if (setjmp(lx->escape))
        return false;
    lex_seek(lx, lx->start);
    find_clashes(lx, all, clashes);
    lex_seek(lx, lx->start);
    append(lx, all, clashes);
    return true;
}

bool link_add(struct linked *all, const char *text, char *error) {
    struct lexer lx = {.start = text, .error = error};
    struct map clashes = {0};
    all->parts++;
    bool added = add(&lx, all, &clashes);
    map_free(&clashes);
    return added;
}
