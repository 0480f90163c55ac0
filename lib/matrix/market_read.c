// Reads a Matrix Market file, in coordinate or array form.
#include "columns.h"
#include "entries.h"
#include "number.h"
#include "readers.h"

#include <stdlib.h>

// Nothing in the file vouches for empty columns, yet each takes memory.
enum { MAX_SPARE_COLUMNS = 50000000 };
// A fraction and exponent this long, the same in every value, come from a program.
enum { MACHINE_TAIL = 6, VARIED_TAILS = -1 };

struct market {
    bool is_array, is_pattern;
    struct growing rows, cols, values;
    struct sides sides;
    int row, col; // of an array's next value, from 1
    int tail;     // the length from the point on that all values so far share
};

static struct text without_percent_signs(struct text line) {
    line = text_trim(line);
    while (line.length > 0 && line.start[0] == '%')
        line = text_from(line, 1);
    return text_trim(line);
}

bool market_is_banner(struct text line) {
    return text_starts_with(text_trim(line), "%") &&
           text_starts_with(without_percent_signs(line), "MATRIXMARKET");
}

static bool next_data_line(struct input *in) {
    while (input_next_nonblank(in))
        if (text_trim(in->line).start[0] != '%')
            return true;
    return false;
}

static bool at_line_end(struct text rest) {
    rest = text_trim(rest);
    return rest.length == 0 || rest.start[0] == '%';
}

static bool fail_banner(struct input *in, const char *expected, struct text found) {
    return input_fail(in, "the Matrix Market banner has \"%s\" where %s belongs",
                      text_show(found).chars, expected);
}

static bool read_banner(struct input *in, struct market *market, struct matrix *m) {
    if (!input_next_nonblank(in))
        return false;
    struct text rest = without_percent_signs(in->line);
    text_next_word(&rest);
    struct text object = text_next_word(&rest);
    struct text layout = text_next_word(&rest);
    struct text field = text_next_word(&rest);
    struct text symmetry = text_next_word(&rest);

    market->is_array = text_is(layout, "ARRAY");
    market->is_pattern = text_is(field, "PATTERN") && !market->is_array;
    if (!text_is(object, "MATRIX"))
        return fail_banner(in, "matrix", object);
    if (!market->is_array && !text_is(layout, "COORDINATE"))
        return fail_banner(in, "coordinate or array", layout);
    if (text_is(field, "COMPLEX"))
        return input_fail(in, "complex values are not supported");
    if (!market->is_pattern && !text_is(field, "REAL") && !text_is(field, "DOUBLE") &&
        !text_is(field, "INTEGER") && !text_is(field, "UNSIGNED-INTEGER"))
        return fail_banner(in, market->is_array ? "real or integer" : "real, integer or pattern",
                           field);
    if (text_is(symmetry, "SYMMETRIC") || text_is(symmetry, "HERMITIAN"))
        m->symmetry = MATRIX_SYMMETRIC;
    else if (text_is(symmetry, "SKEW-SYMMETRIC"))
        m->symmetry = MATRIX_SKEW;
    else if (!text_is(symmetry, "GENERAL"))
        return fail_banner(in, "general, symmetric or skew-symmetric", symmetry);
    return true;
}

static bool read_size(struct input *in, const struct market *market, struct matrix *m) {
    if (!next_data_line(in))
        return input_fail(in, "the file ends before the line with the matrix's size");
    struct text rest = in->line;
    double size[3] = {0};
    bool ok = true;
    for (int i = 0; i < (market->is_array ? 2 : 3); i++)
        ok = ok && number_is_integer(text_next_word(&rest), &size[i]);
    if (!ok || !at_line_end(rest))
        return input_fail(in, "expected the numbers of %s, found \"%s\"",
                          market->is_array ? "rows and columns" : "rows, columns and entries",
                          text_show(in->line).chars);
    if (market->is_array && m->symmetry == MATRIX_UNSYMMETRIC)
        size[2] = size[0] * size[1];
    else if (market->is_array)
        size[2] = size[0] * (size[0] + (m->symmetry == MATRIX_SKEW ? -1 : 1)) / 2;
    if (!entries_set_size(in, m, size[0], size[1], size[2]))
        return false;
    if (m->cols - m->entries > MAX_SPARE_COLUMNS)
        return input_fail(in, "%d columns for %d entries; the limit is %d more than the entries",
                          m->cols, m->entries, MAX_SPARE_COLUMNS);
    return true;
}

// The row at which an array's column starts: only the lower triangle is listed if there is one.
static int first_row(const struct matrix *m, int col) {
    return m->symmetry == MATRIX_UNSYMMETRIC ? 1 : col + (m->symmetry == MATRIX_SKEW);
}

// Values have no fixed width here, so a cut in the last shows only against regular others.
static bool check_not_cut_off(struct input *in, struct market *market, int entry,
                              struct text value) {
    int tail = number_tail(value);
    if (!in->terminated && text_end(value) == text_end(in->line) && market->tail >= MACHINE_TAIL &&
        tail < market->tail)
        return input_fail(in,
                          "the file seems cut off inside the value \"%s\"; if it is complete, end "
                          "the line with a line break",
                          text_show(value).chars);
    market->tail = entry == 0 || tail == market->tail ? tail : VARIED_TAILS;
    return true;
}

static bool read_entry(struct input *in, struct market *market, const struct matrix *m, int entry) {
    if (!next_data_line(in))
        return input_fail(in, "the file ends before entry %d of %d", entry + 1, m->entries);
    struct text rest = in->line;
    double row = market->row;
    double col = market->col;
    double value = 1;
    bool ok = market->is_array || (number_is_integer(text_next_word(&rest), &row) &&
                                   number_is_integer(text_next_word(&rest), &col));
    struct text word = market->is_pattern ? text_cut(rest, 0, 0) : text_next_word(&rest);
    if (!ok || !(market->is_pattern || number_is_real(word, &value)) || !at_line_end(rest))
        return input_fail(in, "entry %d should be %s, but is \"%s\"", entry + 1,
                          market->is_array     ? "one number"
                          : market->is_pattern ? "a row and a column"
                                               : "a row, a column and a number",
                          text_show(in->line).chars);
    if (!check_not_cut_off(in, market, entry, word) ||
        !entries_check_place(in, m, &market->sides, entry + 1, row, col))
        return false;

    ((int *)market->rows.items)[entry] = (int)row - 1;
    ((int *)market->cols.items)[entry] = (int)col - 1;
    ((double *)market->values.items)[entry] = value;
    if (market->is_array && ++market->row > m->rows)
        market->row = first_row(m, ++market->col);
    return true;
}

static bool reserve(struct input *in, struct market *market, int count) {
    return entries_reserve(in, &market->rows, count) && entries_reserve(in, &market->cols, count) &&
           entries_reserve(in, &market->values, count);
}

bool market_read(struct input *in, struct matrix *m) {
    struct market market = {.col = 1};
    if (!read_banner(in, &market, m) || !read_size(in, &market, m))
        return false;
    snprintf(m->title, sizeof m->title, "From Matrix Market");
    market.row = first_row(m, 1);
    market.rows = market.cols = (struct growing){.item_size = sizeof(int), .limit = m->entries};
    market.values = (struct growing){.item_size = sizeof(double), .limit = m->entries};

    bool ok = reserve(in, &market, 0);
    for (int entry = 0; ok && entry < m->entries; entry++)
        ok = reserve(in, &market, entry + 1) && read_entry(in, &market, m, entry);
    m->row_index = market.rows.items;
    m->values = market.values.items;
    if (ok && next_data_line(in))
        input_fail(in, "the file goes on after the %d entries that it announced", m->entries);
    if (!in->failed && !columns_compress(m, market.cols.items))
        input_fail(in, "out of memory for %d columns", m->cols);
    free(market.cols.items);
    return !in->failed;
}
