// The format is run as Fortran would run it, noting where each field falls.
#include "format.h"

#include "input.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCE = 256, MAX_FIELDS = 1 << 20, MAX_STEPS = 1 << 22, MAX_IMPLIED = 9999 };
enum { ABSENT = -1, UNLIMITED = 1 << 30 };

struct run {
    struct format *format;
    const char *next;      // in the source, which is in upper case and without blanks
    const char *reversion; // the item at which Fortran goes on when the format is used up
    const char *problem;
    struct field place; // of the coming field
    int wanted, capacity, steps, on_this_line;
    bool has_no_widths;
};

static bool stopped(const struct run *run) {
    return run->problem || run->has_no_widths || run->format->count >= run->wanted;
}

static bool take(struct run *run, const char *word) {
    size_t length = strlen(word);
    bool found = strncmp(run->next, word, length) == 0;
    run->next += found ? length : 0;
    return found;
}

static bool take_one_of(struct run *run, const char *letters) {
    bool found = *run->next && strchr(letters, *run->next);
    run->next += found;
    return found;
}

static int take_count(struct run *run, int otherwise) {
    if (!is_digit(*run->next))
        return otherwise;
    int count = 0;
    for (; is_digit(*run->next); run->next++)
        count = count < UNLIMITED / 10 ? 10 * count + (*run->next - '0') : UNLIMITED;
    return count;
}

static void move(struct run *run, int columns) {
    int column = run->place.column + columns;
    if (column > INPUT_MAX_LINE)
        run->problem = "its lines are too long";
    else
        run->place.column = column < 0 ? 0 : column;
}

static void start_line(struct run *run, int lines) {
    if (lines > MAX_STEPS - run->place.lines_before)
        run->problem = "it skips too many lines";
    else
        run->place.lines_before += lines;
    run->place.column = 0;
    run->on_this_line = 0;
}

static void add_field(struct run *run) {
    struct format *format = run->format;
    if (format->count == MAX_FIELDS) {
        run->problem = "it has over a million fields";
        return;
    }
    if (format->count == run->capacity) {
        run->capacity = run->capacity ? 2 * run->capacity : 64;
        struct field *fields = realloc(format->fields, (size_t)run->capacity * sizeof *fields);
        if (!fields) {
            run->problem = "out of memory";
            return;
        }
        format->fields = fields;
    }
    format->fields[format->count++] = run->place;
    if (++run->on_this_line > format->widest_line)
        format->widest_line = run->on_this_line;
    run->place.lines_before = 0;
    move(run, run->place.width);
}

// What follows the letters of Iw.m, Fw.d, Ew.dEe and their like. On input m and e mean nothing.
static void run_fields(struct run *run, int repeat, bool is_real) {
    int width = take_count(run, 0);
    int decimals = take(run, ".") ? take_count(run, 0) : 0;
    if (run->next[0] == 'E' && is_digit(run->next[1]) && take(run, "E"))
        take_count(run, 0);
    if (width > NUMBER_MAX_LENGTH || decimals > MAX_IMPLIED)
        run->problem = "a field is wider than the limit of 1000 columns";
    run->has_no_widths = width == 0;

    struct implied outside = run->place.implied;
    run->place.width = width;
    run->place.implied =
        is_real ? (struct implied){(short)decimals, outside.scale} : (struct implied){0, 0};
    for (int i = 0; i < repeat && !stopped(run); i++)
        add_field(run);
    run->place.implied = outside;
}

// Any item but a group. `count` is the number before it.
static void run_descriptor(struct run *run, int count, bool negative) {
    int repeat = count == ABSENT ? 1 : count;
    if (count != ABSENT && count <= MAX_IMPLIED && take(run, "P"))
        run->place.implied.scale = (short)(negative ? -count : count);
    else if (negative || count == 0)
        run->problem = "a repeat count is not positive";
    else if (take(run, "I"))
        run_fields(run, repeat, false);
    else if (take(run, "ES") || take(run, "EN") || take_one_of(run, "EDFGQ"))
        run_fields(run, repeat, true);
    else if (take(run, "X"))
        move(run, repeat);
    else if (take(run, "/"))
        start_line(run, repeat);
    else if (take(run, "TL"))
        move(run, -take_count(run, 0));
    else if (take(run, "TR"))
        move(run, take_count(run, 0));
    else if (take(run, "T"))
        move(run, take_count(run, 1) - 1 - run->place.column);
    else if (take(run, "BN") || take(run, "BZ"))
        run->place.blanks_are_zeros = run->next[-1] == 'Z';
    else if (!take(run, "SP") && !take(run, "SS") && !take_one_of(run, "S:,"))
        run->problem = "it holds something other than I, E, D, F, G, P, X, T, /, S, BN and BZ";
}

// Runs items up to and including the parenthesis that closes their group.
// NOLINTNEXTLINE(misc-no-recursion): groups nest, at most MAX_SOURCE deep
static void run_group(struct run *run, bool outermost) {
    while (!stopped(run) && !take(run, ")")) {
        if (++run->steps > MAX_STEPS)
            run->problem = "it repeats too often";
        if (*run->next == '\0')
            run->problem = "a parenthesis is not closed";
        if (run->problem)
            return;
        const char *item = run->next;
        bool negative = take_one_of(run, "+-") && *item == '-';
        int count = take(run, "*") ? UNLIMITED : take_count(run, ABSENT);
        if (negative || count == 0 || !take(run, "(")) {
            run_descriptor(run, count, negative);
            continue;
        }
        if (outermost)
            run->reversion = item;
        const char *body = run->next;
        for (int i = 0; i < abs(count) && !stopped(run); i++) {
            run->next = body;
            run->steps++;
            run_group(run, false);
            if (run->steps > MAX_STEPS)
                run->problem = "it repeats too often";
        }
    }
}

const char *format_parse(struct format *format, struct text source, int numbers) {
    *format = (struct format){.name = text_show(source)};
    char compact[MAX_SOURCE + 2] = {0};
    int length = 0;
    for (int i = 0; i < source.length && length <= MAX_SOURCE; i++)
        if (!is_blank(source.start[i]))
            compact[length++] = upper_case(source.start[i]);
    if (length > MAX_SOURCE)
        return "it is longer than the limit of 256 characters";
    if (strcmp(compact, "(*)") == 0)
        return NULL;

    // A scale factor outlives the pass that set it, so the second pass can differ from the
    // first and the third from the second. From then on they are all alike.
    struct run run = {.format = format, .reversion = compact + 1, .wanted = numbers};
    for (int pass = 0; pass < 3 && !stopped(&run); pass++) {
        format->restart = format->count;
        run.next = run.reversion;
        start_line(&run, 1);
        run_group(&run, true);
        if (!stopped(&run) && format->count == format->restart)
            run.problem = "it has no field for a number";
    }
    if (run.has_no_widths)
        format->count = 0;
    return run.problem;
}

void format_free(struct format *format) {
    free(format->fields);
    *format = (struct format){0};
}
