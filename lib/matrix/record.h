// The two ways to get numbers out of one line: cut by the format's widths, or split at blanks.
#ifndef WARPLAB_MATRIX_RECORD_H
#define WARPLAB_MATRIX_RECORD_H

#include "format.h"

// A line and the fields that it should fill.
struct record {
    struct text line;
    const struct field *fields;
    int count;
    bool integers;
};

// How well a line fitted its fields.
struct cut {
    int read;        // fields before the first that holds no number
    int blank;       // fields with nothing in them, which count as 0
    bool gaps;       // a field has blanks inside its number
    bool ragged;     // a number stops short of its field's right edge
    int end;         // the column after the rightmost field
    struct text bad; // the field that holds no number, if read < count
};

struct cut record_cut(const struct record *record, double *numbers);

// Removes the first number from *rest. Blanks, tabs and a comma with a blank may part numbers.
// Returns its text, which is empty if *rest holds nothing more or starts with something else.
struct text record_next_number(struct text *rest, bool integer, double *value);

// True if the line is exactly record->count separate numbers, read as they are written.
bool record_split(const struct record *record, double *numbers);

// The first number of a split line that would have another value under its field's implied
// point or scale; empty if there is none.
struct text record_find_ambiguous(const struct record *record);

#endif
