// Turns a Fortran format such as (1P,3(1X,E24.16)) into the list of fields that it reads.
#ifndef WARPLAB_MATRIX_FORMAT_H
#define WARPLAB_MATRIX_FORMAT_H

#include "number.h"

struct field {
    int lines_before; // 0: on the line of the field before; 1: on the next line; and so on
    int column, width;
    struct implied implied;
    bool blanks_are_zeros;
};

// After the last field, reading goes on at fields[restart], which always begins a line.
// A format with no fields, such as (*) or (8I0), stands for numbers with blanks between them.
struct format {
    struct field *fields;
    int count, restart;
    int widest_line; // the most fields on one line
    struct shown_text name;
};

// Lays out the fields for up to `numbers` numbers. Returns NULL, or what is wrong with the
// format. format_free must follow in either case.
const char *format_parse(struct format *format, struct text source, int numbers);
void format_free(struct format *format);

#endif
