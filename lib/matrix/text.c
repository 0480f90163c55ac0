#include "text.h"

#include <string.h>

struct text text_next_word(struct text *rest) {
    int first = 0;
    while (first < rest->length && is_blank(rest->start[first]))
        first++;
    int end = first;
    while (end < rest->length && !is_blank(rest->start[end]))
        end++;
    struct text word = {rest->start + first, end - first};
    *rest = text_from(*rest, end);
    return word;
}

bool text_starts_with(struct text t, const char *word) {
    for (int i = 0; word[i]; i++)
        if (i == t.length || upper_case(t.start[i]) != word[i])
            return false;
    return true;
}

bool text_is(struct text t, const char *word) {
    return (size_t)t.length == strlen(word) && text_starts_with(t, word);
}

void text_copy(char *out, int limit, struct text t) {
    if (t.length > limit) {
        t.length = limit;
        while (t.length > 0 && (t.start[t.length] & 0xC0) == 0x80)
            t.length--;
    }
    memcpy(out, t.start, (size_t)t.length);
    out[t.length] = '\0';
}

struct shown_text text_show(struct text t) {
    struct shown_text shown = {{0}};
    const int limit = (int)(sizeof shown.chars - sizeof "...");
    t = text_trim(t);
    for (int i = 0; i < t.length && i < limit; i++) {
        char c = t.start[i];
        shown.chars[i] = (char)(c >= ' ' && c <= '~' ? c : is_blank(c) ? ' ' : '?');
    }
    if (t.length > limit)
        memcpy(shown.chars + limit, "...", sizeof "...");
    return shown;
}
