// A stretch of characters inside a line, and the small operations that all readers need.
#ifndef WARPLAB_MATRIX_TEXT_H
#define WARPLAB_MATRIX_TEXT_H

#include <stdbool.h>

struct text {
    const char *start;
    int length;
};

// Unlike those of <ctype.h>, these do not depend on the locale.
static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline char upper_case(char c) {
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

static inline const char *text_end(struct text t) {
    return t.start + t.length;
}

// Up to `width` characters from `column` on: fewer, or none, where the text is too short.
static inline struct text text_cut(struct text t, int column, int width) {
    if (column > t.length)
        column = t.length;
    int left = t.length - column;
    return (struct text){t.start + column, width < left ? width : left};
}

static inline struct text text_from(struct text t, int column) {
    return text_cut(t, column, t.length);
}

static inline struct text text_trim(struct text t) {
    while (t.length > 0 && is_blank(t.start[0])) {
        t.start++;
        t.length--;
    }
    while (t.length > 0 && is_blank(t.start[t.length - 1]))
        t.length--;
    return t;
}

// Removes the first word from *rest and returns it; the word is empty when none is left.
struct text text_next_word(struct text *rest);

// Both ignore case; `word` must be in upper case.
bool text_starts_with(struct text t, const char *word);
bool text_is(struct text t, const char *word);

// Copies at most `limit` bytes and a terminator, never ending inside a UTF-8 character.
void text_copy(char *out, int limit, struct text t);

// Text made short and printable for a message: text_show(t).chars.
struct shown_text {
    char chars[48];
};
struct shown_text text_show(struct text t);

#endif
