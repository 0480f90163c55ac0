#include "record.h"

#include <string.h>

static inline int scan(struct text t, bool integer, struct implied implied, double *value) {
    return integer ? number_scan_integer(t, value) : number_scan_real(t, implied, value);
}

// The general rule for a field: blanks are dropped, or under BZ are zeros after the first digit.
static bool read_with_blanks(struct text t, const struct field *field, bool integer,
                             double *value) {
    char packed[NUMBER_MAX_LENGTH];
    int length = 0;
    for (int i = 0; i < field->width; i++) {
        if (i < t.length && t.start[i] != ' ')
            packed[length++] = t.start[i];
        else if (field->blanks_are_zeros && length > 0)
            packed[length++] = '0';
    }
    return length > 0 &&
           scan((struct text){packed, length}, integer, field->implied, value) == length;
}

struct cut record_cut(const struct record *record, double *numbers) {
    struct cut cut = {0};
    for (; cut.read < record->count; cut.read++) {
        const struct field *field = &record->fields[cut.read];
        double *value = &numbers[cut.read];
        int edge = field->column + field->width;
        if (edge > cut.end)
            cut.end = edge;
        struct text whole = text_cut(record->line, field->column, field->width);
        struct text t = text_trim(whole);
        if (t.length == 0) {
            *value = 0;
            cut.blank++;
            continue;
        }
        cut.ragged |= text_end(t) - record->line.start != edge;
        bool plain = scan(t, record->integers, field->implied, value) == t.length;
        if (plain && !field->blanks_are_zeros)
            continue;
        cut.gaps |= !plain;
        if (!read_with_blanks(whole, field, record->integers, value)) {
            cut.bad = t;
            break;
        }
    }
    return cut;
}

struct text record_next_number(struct text *rest, bool integer, double *value) {
    *rest = text_trim(*rest);
    struct text number = {rest->start, scan(*rest, integer, (struct implied){0, 0}, value)};
    struct text after = text_from(*rest, number.length);
    if (number.length > 0 && after.length > 0 && !is_blank(after.start[0])) {
        // A comma between digits may be a decimal one. A sign can follow a real's exponent
        // directly: SciPy leaves no blank before -1.0000000000000000E-100.
        if (after.start[0] == ',' && (integer || after.length == 1 || is_blank(after.start[1])))
            after = text_from(after, 1);
        else if (integer || after.start[0] != '-')
            number.length = 0;
    }
    if (number.length > 0)
        *rest = after;
    return number;
}

bool record_split(const struct record *record, double *numbers) {
    struct text rest = record->line;
    for (int i = 0; i < record->count; i++)
        if (record_next_number(&rest, record->integers, &numbers[i]).length == 0)
            return false;
    return text_trim(rest).length == 0;
}

struct text record_find_ambiguous(const struct record *record) {
    // The usual case needs no second reading: no scale, and as many points as numbers.
    int unaffected = 0;
    const char *end = text_end(record->line);
    for (const char *c = record->line.start; (c = memchr(c, '.', (size_t)(end - c))); c++)
        unaffected++;
    for (int i = 0; i < record->count; i++)
        unaffected -= record->fields[i].implied.scale != 0;

    struct text rest = record->line;
    for (int i = 0; i < record->count && !record->integers && unaffected < record->count; i++) {
        double written = 0;
        double implied = 0;
        struct text number = record_next_number(&rest, false, &written);
        number_scan_real(number, record->fields[i].implied, &implied);
        if (written < implied || written > implied)
            return number;
    }
    return text_cut(rest, 0, 0);
}
