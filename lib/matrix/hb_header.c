#include "hb_header.h"

#include "entries.h"
#include "record.h"

#include <string.h>

enum { COUNT_WIDTH = 14, MAX_COUNTS = 5 };

static bool next_line(struct input *in, const char *contents) {
    return input_next_nonblank(in) ||
           input_fail(in, "the file ends before the header's line of %s", contents);
}

static void read_title(struct text line, struct matrix *m) {
    // Some writers count the title's 72 columns in bytes and others in UTF-8 characters.
    int used = (int)(text_end(text_trim(line)) - line.start);
    int key = MATRIX_TITLE_BYTES;
    for (int i = 0; i < key && key + MATRIX_KEY_BYTES < used; i++)
        key += (line.start[i] & 0xC0) == 0x80;
    text_copy(m->title, MATRIX_TITLE_BYTES, text_trim(text_cut(line, 0, key)));
    text_copy(m->key, MATRIX_KEY_BYTES, text_trim(text_from(line, key)));
}

// Reads the whole numbers that `t` starts with, and returns how many they are. Where they stand
// in their 14 columns, a field left blank is 0.
static int read_counts(struct text t, double counts[MAX_COUNTS]) {
    memset(counts, 0, MAX_COUNTS * sizeof *counts);
    struct text rest = t;
    bool in_columns = true;
    int found = 0;
    double count = 0;
    while (found < MAX_COUNTS) {
        struct text number = record_next_number(&rest, true, &count);
        if (number.length == 0)
            break;
        int end = (int)(text_end(number) - t.start);
        in_columns &= end % COUNT_WIDTH == 0 && end <= MAX_COUNTS * COUNT_WIDTH;
        if (in_columns && end / COUNT_WIDTH - 1 > found)
            found = end / COUNT_WIDTH - 1;
        counts[found++] = count;
    }
    return found;
}

static bool read_title_and_line_counts(struct input *in, struct hb_header *header,
                                       struct matrix *m) {
    if (!next_line(in, "title and key"))
        return false;
    // After blank lines, two numbers or more are the counts of a file whose title is blank.
    double counts[MAX_COUNTS];
    if (in->number == 1 || read_counts(in->line, counts) < 2) {
        read_title(in->line, m);
        if (!next_line(in, "line counts"))
            return false;
    }
    if (read_counts(in->line, counts) < 2)
        return input_fail(in,
                          "not a Harwell-Boeing or Matrix Market file: expected the header's line "
                          "counts, found \"%s\"",
                          text_show(in->line).chars);
    header->value_lines = counts[3];
    header->has_right_hand_sides = counts[4] > 0;
    return true;
}

static bool is_one_of(char c, const char *letters) {
    return c != '\0' && strchr(letters, upper_case(c));
}

static bool read_type_and_size(struct input *in, struct hb_header *header, struct matrix *m) {
    if (!next_line(in, "type and size"))
        return false;
    struct text rest = in->line;
    struct text type = text_next_word(&rest);
    if (type.length != 3 || !is_one_of(type.start[0], "RIPQC") ||
        !is_one_of(type.start[1], "URSZH") || !is_one_of(type.start[2], "AE"))
        return input_fail(in, "expected a Harwell-Boeing type such as RUA, found \"%s\"",
                          text_show(type).chars);
    if (is_one_of(type.start[0], "C"))
        return input_fail(in, "complex values (type %.3s) are not supported", type.start);
    if (is_one_of(type.start[2], "E"))
        return input_fail(in, "elemental matrices (type %.3s) are not supported; assemble it first",
                          type.start);
    header->is_pattern = is_one_of(type.start[0], "PQ");
    if (is_one_of(type.start[1], "SH")) // without complex values, Hermitian is symmetric
        m->symmetry = MATRIX_SYMMETRIC;
    if (is_one_of(type.start[1], "Z"))
        m->symmetry = MATRIX_SKEW;

    double size[MAX_COUNTS];
    if (read_counts(rest, size) < 3)
        return input_fail(in, "expected the numbers of rows, columns and entries, found \"%s\"",
                          text_show(rest).chars);
    return entries_set_size(in, m, size[0], size[1], size[2]);
}

// Formats are found by their parentheses, as many files do not keep them in their columns.
static bool read_format(struct input *in, struct text *rest, const char *noun, int numbers,
                        struct format *format) {
    if (numbers == 0)
        return true;
    const char *open = memchr(rest->start, '(', (size_t)rest->length);
    if (!open)
        return input_fail(in, "expected a Fortran format in parentheses for the %s", noun);
    *rest = text_from(*rest, (int)(open - rest->start));
    int length = 1;
    int depth = 1;
    for (; depth > 0 && length < rest->length; length++)
        depth += (open[length] == '(') - (open[length] == ')');
    const char *problem = format_parse(format, text_cut(*rest, 0, length), numbers);
    if (depth > 0)
        problem = "a parenthesis is not closed";
    *rest = text_from(*rest, length);
    return !problem || input_fail(in, "cannot use the format %s for the %s: %s", format->name.chars,
                                  noun, problem);
}

static bool read_formats(struct input *in, struct hb_header *header, const struct matrix *m) {
    if (!next_line(in, "formats"))
        return false;
    struct text rest = in->line;
    return read_format(in, &rest, "pointers", m->cols + 1, &header->pointers) &&
           read_format(in, &rest, "row indices", m->entries, &header->indices) &&
           read_format(in, &rest, "values", header->is_pattern ? 0 : m->entries, &header->values);
}

// The fifth line is known by its look (F for full, M for sparse), since line counts can be wrong.
static void skip_right_hand_side_line(struct input *in, struct hb_header *header) {
    if (!input_next(in))
        return;
    struct text kind = text_trim(text_cut(in->line, 0, COUNT_WIDTH));
    bool announced = header->has_right_hand_sides;
    if (kind.length > 0 && is_one_of(kind.start[0], "FM"))
        header->has_right_hand_sides = true;
    else if (!announced || (kind.length > 0 && is_digit(kind.start[0])))
        input_put_back(in);
}

bool hb_header_read(struct input *in, struct hb_header *header, struct matrix *m) {
    *header = (struct hb_header){0};
    if (!read_title_and_line_counts(in, header, m) || !read_type_and_size(in, header, m) ||
        !read_formats(in, header, m))
        return false;
    skip_right_hand_side_line(in, header);
    return !in->failed;
}

void hb_header_free(struct hb_header *header) {
    format_free(&header->pointers);
    format_free(&header->indices);
    format_free(&header->values);
}
