// Writes a Harwell-Boeing file that both Fortran and scipy.io.hb_read can read: lines of exactly
// the declared width, true line counts, plain I and E formats, and a blank before every number.
#include "matrix.h"
#include "number.h"
#include "output.h"

#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 80 };

struct layout {
    int count, width, per_line;
};

static struct layout layout_of(int count, int width) {
    return (struct layout){count, width, LINE_WIDTH / width};
}

static int width_for(int largest) {
    return 1 + snprintf(NULL, 0, "%d", largest);
}

static long long lines_of(struct layout layout) {
    return ((long long)layout.count + layout.per_line - 1) / layout.per_line;
}

// The length of the printable UTF-8 character at `text`, or 0 if there is none.
static int character_length(const unsigned char *text, int room) {
    int lead = text[0];
    if (lead < 0xC2 || lead > 0xF4)
        return lead >= ' ' && lead <= '~';
    int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    // After four of the lead bytes, only part of the usual range makes a character.
    int low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    int high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (int i = 1; i < length; i++, low = 0x80, high = 0xBF)
        if (i == room || text[i] < low || text[i] > high)
            return 0;
    return length;
}

// Pads a label to `width` bytes, with '?' for any that would stop Python's decoding or break the
// line. Returns how many characters fewer than bytes that makes.
static int put_label(struct output *out, const char *label, int width) {
    char *field = memset(output_space(out, (size_t)width), ' ', (size_t)width);
    int lacking = 0;
    for (int i = 0; i < width && label[i];) {
        int length = character_length((const unsigned char *)label + i, width - i);
        if (length == 0) {
            field[i++] = '?';
            continue;
        }
        memcpy(field + i, label + i, (size_t)length);
        i += length;
        lacking += length - 1;
    }
    return lacking;
}

static void write_header(struct output *out, const struct matrix *m, struct layout pointers,
                         struct layout indices, struct layout values) {
    int lacking = put_label(out, m->title, MATRIX_TITLE_BYTES);
    lacking += put_label(out, m->key, MATRIX_KEY_BYTES);

    // A rectangular matrix is RUA too: SciPy refuses RRA.
    const char *type = m->symmetry == MATRIX_SYMMETRIC ? "RSA"
                       : m->symmetry == MATRIX_SKEW    ? "RZA"
                                                       : "RUA";
    char formats[3][32];
    snprintf(formats[0], sizeof formats[0], "(%dI%d)", pointers.per_line, pointers.width);
    snprintf(formats[1], sizeof formats[1], "(%dI%d)", indices.per_line, indices.width);
    snprintf(formats[2], sizeof formats[2], "(%dE%d.16)", values.per_line, values.width);
    char text[5 * LINE_WIDTH];
    int length =
        snprintf(text, sizeof text,
                 "%*s\n%14lld%14lld%14lld%14lld%14d\n%-14s%14d%14d%14d%14d\n%-16s%-16s%-20s\n",
                 lacking, "", lines_of(pointers) + lines_of(indices) + lines_of(values),
                 lines_of(pointers), lines_of(indices), lines_of(values), 0, type, m->rows, m->cols,
                 m->entries, 0, formats[0], formats[1], formats[2]);
    memcpy(output_space(out, (size_t)length), text, (size_t)length);
}

// Writes either `indices`, which the file counts from 1, or `reals`; the other is NULL.
static void write_block(struct output *out, struct layout layout, const int *indices,
                        const double *reals) {
    for (int next = 0; next < layout.count && out->write_error == 0;) {
        int left = layout.count - next;
        int count = left < layout.per_line ? left : layout.per_line;
        char *field = output_space(out, (size_t)count * (size_t)layout.width + 1);
        for (int end = next + count; next < end; next++, field += layout.width) {
            if (indices)
                number_put_integer(field, layout.width, (unsigned)indices[next] + 1);
            else if (reals)
                number_put_real(field, reals[next]);
        }
        *field = '\n';
    }
}

bool matrix_write(const char *path, const struct matrix *m, struct matrix_error *error) {
    struct output out;
    if (!output_open(&out, path, error))
        return false;
    struct layout pointers = layout_of(m->cols + 1, width_for(m->entries + 1));
    struct layout indices = layout_of(m->entries, width_for(m->rows));
    struct layout values = layout_of(m->entries, NUMBER_REAL_WIDTH);
    write_header(&out, m, pointers, indices, values);
    write_block(&out, pointers, m->col_start, NULL);
    write_block(&out, indices, m->row_index, NULL);
    write_block(&out, values, NULL, m->values);
    return output_finish(&out);
}
