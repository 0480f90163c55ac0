/* Reads a card's file: lines of `name = value`, and comments that start with #. */
#include "cli/cli.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <math.h>

enum { MAX_FILE_BYTES = 1 << 16, MAX_LIKE_DEPTH = 4 };

static const struct field {
    const char *name;
    size_t offset, bytes; /* `bytes` is 0 for a figure */
    double least, most;
} fields[] = {
#define WHOLE(name, least, most)                                                                   \
    {#name, offsetof(struct card, name), sizeof(plain_card.name), least, most},
    WHOLE(measured, 0, 1) WHOLE(capability, 75, 990) WHOLE(multiprocessors, 1, 1024)
        WHOLE(copy_engines, 1, 64) WHOLE(clock_khz, 1, 1e8) WHOLE(memory_clock_khz, 1, 1e8)
            WHOLE(memory_bus_bits, 1, 1e5) WHOLE(memory_bytes, 1 << 20, 1e13)
                WHOLE(l2_bytes, 1, 2e9) WHOLE(threads, 1024, 8192) WHOLE(blocks, 1, 256)
                    WHOLE(registers, 32768, 1 << 20) WHOLE(shared_bytes, 48 << 10, 256 << 10)
                        WHOLE(block_shared_bytes, 48 << 10, 256 << 10)
                            WHOLE(block_shared_limit, 48 << 10, 256 << 10)
                                WHOLE(block_shared_reserved, 0, 16 << 10)
#define FIGURE(name) {#name, offsetof(struct card, figures.name), 0, 0, 1e10},
                                    FIGURES(FIGURE)};

struct reading {
    struct card card;
    bool given[COUNT(fields)];
};

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]);)
        text[--end] = 0;
    return text;
}

/* The model divides by these. */
static double least_of(const struct field *field) {
    const char *name = field->name;
    if (strstr(name, "_knee") || strstr(name, "_per_pass"))
        return 1;
    if (!field->bytes && strstr(name, "_bytes"))
        return 4096;
    bool is_rate = strstr(name, "_rate") && strcmp(name, "peer_rate") != 0;
    return is_rate || !strcmp(name, "clock_ghz") ? 1e-3 : field->least;
}

static void set_field(struct reading *r, const char *where, const char *name, const char *text) {
    size_t i = 0;
    while (i < COUNT(fields) && strcmp(fields[i].name, name) != 0)
        i++;
    if (i == COUNT(fields))
        die(STATUS_USAGE, "%s: a card has no '%.60s'", where, name);
    const struct field *field = &fields[i];
    char *end, *place = (char *)&r->card + field->offset;
    double value = strtod(text, &end), most = !strcmp(name, "l1_bytes") ? 1 << 22 : field->most;
    if (end == text || *end || !(value >= least_of(field) && value <= most) ||
        (field->bytes && value != floor(value)))
        die(STATUS_USAGE, "%s: %s needs a %snumber from %g to %g, not '%.60s'", where, name,
            field->bytes ? "whole " : "", least_of(field), most, text);
    if (field->bytes)
        value_store(place, (uint64_t)value, (unsigned)field->bytes);
    else
        memcpy(place, &value, sizeof value);
    r->given[i] = true;
}

static _Noreturn void refuse_name(const char *name) {
    char *folder = own_file("sim/cards");
    text_buffer names = {0};
    struct dirent **entries;
    for (int i = 0, count = scandir(folder, &entries, NULL, alphasort); i < count; i++) {
        const char *file = entries[i]->d_name, *suffix = strstr(file, ".card");
        if (suffix) {
            text_append(&names, file, (size_t)(suffix - file));
            text_append(&names, ", ", 2);
        }
    }
    die(STATUS_USAGE, "there is no card '%s'. Choose %.*sor a card's file", name, (int)names.count,
        names.at);
}

/* A bare word is one of ours, if we have it. */
static FILE *open_card(const char *name) {
    char *relative = xformat("sim/cards/%s.card", name), *ours = own_file(relative);
    FILE *file = strchr(name, '/') ? NULL : fopen(ours, "r");
    free(relative), free(ours);
    if (!file && !(file = fopen(name, "r"))) {
        if (errno == ENOENT && !strpbrk(name, "./"))
            refuse_name(name);
        die(STATUS_USAGE, "cannot read the card '%s': %s", name, strerror(errno));
    }
    return file;
}

static void read_card(struct reading *r, const char *name, int depth) {
    FILE *file = open_card(name);
    char *text = xcalloc(MAX_FILE_BYTES + 1, 1), *rest = text;
    size_t bytes = fread(text, 1, MAX_FILE_BYTES + 1, file);
    if (ferror(file))
        die(STATUS_USAGE, "cannot read the card '%s': %s", name, strerror(errno));
    if (bytes > MAX_FILE_BYTES || memchr(text, 0, bytes))
        die(STATUS_USAGE, "'%s' is not a card: that is UTF-8 text of at most 64 KiB", name);
    fclose(file);
    rest += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    bool is_first = true;
    for (unsigned number = 1; rest; number++) {
        char *line = strsep(&rest, "\n"), *value = strsep(&line, "#"),
             *key = trimmed(strsep(&value, "="));
        char *where = xformat("%s:%u", name, number);
        if (!value && *key)
            die(STATUS_USAGE, "%s: a line of a card is 'name = value'", where);
        if (value && !strcmp(key, "name"))
            snprintf(r->card.name, sizeof r->card.name, "%s", trimmed(value));
        else if (value && strcmp(key, "like") != 0)
            set_field(r, where, key, trimmed(value));
        else if (value && is_first && depth < MAX_LIKE_DEPTH)
            read_card(r, trimmed(value), depth + 1);
        else if (value)
            die(STATUS_USAGE, "%s: 'like' must come first, and cannot go round in a circle", where);
        is_first &= !value;
        free(where);
    }
    free(text);
}

struct card card_read(const char *name) {
    struct reading r = {0};
    read_card(&r, name, 0);
    for (size_t i = 0; i < COUNT(fields); i++)
        if (!r.given[i] || !*r.card.name)
            die(STATUS_USAGE, "the card '%s' lacks '%s'", name,
                *r.card.name ? fields[i].name : "name");
    if (r.card.block_shared_bytes > r.card.block_shared_limit ||
        r.card.block_shared_limit + r.card.block_shared_reserved > r.card.shared_bytes)
        die(STATUS_USAGE, "in the card '%s', a block has more shared memory than there is", name);
    return r.card;
}
