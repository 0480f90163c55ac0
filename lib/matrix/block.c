#include "block.h"

#include "record.h"

#include <stdlib.h>

enum { CARD_LABEL_COLUMN = 72, FREE_BATCH = 1 << 16 };

static bool is_last_line(const struct block *block) {
    return block->first + block->count == block->total;
}

static bool fail_at_end(const struct block *block, struct input *in, int found) {
    return input_fail(in, "the file ends before %s %d of %d", block->noun, found + 1, block->total);
}

static bool fail_not_a_number(const struct block *block, struct input *in, int place,
                              struct text bad) {
    return input_fail(in, "%s %d is \"%s\", which is not %s (the format is %s)", block->noun,
                      block->first + place + 1, text_show(bad).chars,
                      block->integers ? "a whole number" : "a number", block->format->name.chars);
}

static bool fail_cut_off(const struct block *block, struct input *in) {
    return input_fail(in,
                      "the file seems cut off in this line of the %s block; if the line is "
                      "complete, end it with a line break",
                      block->noun);
}

static void doubt(struct block *block, const struct input *in) {
    if (block->doubtful_line == 0)
        block->doubtful_line = in->number;
}

static void note_spacing(struct block *block, struct text line) {
    struct text rest = line;
    struct text word = text_next_word(&rest);
    int pitch = (int)(text_end(word) - line.start);
    if (block->count > 1 && line.length == (long)block->count * pitch) {
        block->pitch = pitch;
        block->tail = number_tail(word);
    }
}

// True if a line in other columns than the format's is as long, and ends in as long a number,
// as the block's first line leads one to expect.
static bool keeps_spacing(const struct block *block, struct text line) {
    return block->pitch > 0 && line.length == (long)block->count * block->pitch &&
           number_tail(text_from(line, line.length - block->pitch)) >= block->tail;
}

// Moves to the next line that holds fields. To Fortran an empty line is a row of zeros, but far
// more often it is a stray one; had it been zeros, the file will turn out too short.
static bool advance(struct block *block, struct input *in, int lines) {
    for (; lines > 1; lines--, block->lines++)
        if (!input_next(in))
            return false;
    while (input_next(in)) {
        bool could_be_zeros = !block->integers && block->format->count > 0;
        if (could_be_zeros && in->line.length == 0 && block->more_follows)
            return input_fail(in, "an empty line among the values: remove it or write its zeros");
        if ((could_be_zeros ? in->line : text_trim(in->line)).length > 0) {
            block->lines++;
            return true;
        }
    }
    return false;
}

// True if the line leaves no doubt that it was written in the format's columns.
static bool fits(const struct block *block, struct text line, struct cut cut) {
    bool tidy = cut.blank == 0 && !cut.gaps;
    bool aligned = !cut.ragged && line.length >= cut.end;
    bool spills = line.length > cut.end && !is_blank(line.start[cut.end]);
    bool labelled = cut.end == CARD_LABEL_COLUMN && line.length == 80 && aligned;
    return cut.read == block->count && (tidy || aligned) && (!spills || labelled);
}

static bool accept_split(struct block *block, struct input *in, const struct record *record) {
    struct text ambiguous = record_find_ambiguous(record);
    if (ambiguous.length > 0)
        return input_fail(in,
                          "\"%s\" is not in the columns of %s, so it is unclear whether the "
                          "format's implied point and scale apply; give it a point and an exponent",
                          text_show(ambiguous).chars, block->format->name.chars);
    block->was_split = true;
    return in->terminated || keeps_spacing(block, in->line) || fail_cut_off(block, in);
}

static bool fail_misfit(const struct block *block, struct input *in) {
    struct text rest = in->line;
    double ignored = 0;
    int found = 0;
    while (record_next_number(&rest, block->integers, &ignored).length > 0)
        found++;
    if (rest.length > 0)
        return fail_not_a_number(block, in, found, text_next_word(&rest));
    return input_fail(in, "found %d number%s where %s asks for %d in its columns (at %s %d of %d)",
                      found, found == 1 ? "" : "s", block->format->name.chars, block->count,
                      block->noun, block->first + 1, block->total);
}

// Takes a line as Fortran would, unless there are signs that this is not what was meant.
static bool accept_cut(struct block *block, struct input *in, struct cut cut) {
    struct text line = in->line;
    bool is_short = line.length < cut.end;
    if (!in->terminated && (is_short || block->was_split) && !keeps_spacing(block, line))
        return fail_cut_off(block, in);
    if (cut.read < block->count && !block->was_split)
        return fail_not_a_number(block, in, cut.read, cut.bad);

    // Fortran ignores what follows the fields, but a digit there belongs to the last number.
    bool spills = line.length > cut.end && is_digit(line.start[cut.end]);
    if (!fits(block, line, cut) && (block->was_split || spills))
        return fail_misfit(block, in);
    if (cut.blank > 0 && block->integers)
        return fail_misfit(block, in);
    // Only a file that has left other zeros blank is believed when it stops short of its last.
    if (cut.blank > 0 && is_short && is_last_line(block) && !block->had_blank_field &&
        !block->more_follows && line.length <= cut.end - block->format->fields[0].width)
        return fail_at_end(block, in, block->total - cut.blank);

    block->had_blank_field |= cut.blank > 0;
    if (cut.blank > 0 || (!is_last_line(block) && text_trim(text_from(line, cut.end)).length > 0))
        doubt(block, in);
    return true;
}

static bool read_fixed_line(struct block *block, struct input *in) {
    const struct format *format = block->format;
    const struct field *fields = &format->fields[block->next_field];
    int count = 1;
    while (count < block->total - block->first && block->next_field + count < format->count &&
           fields[count].lines_before == 0)
        count++;
    block->count = count;
    block->next_field += count;
    if (block->next_field == format->count)
        block->next_field = format->restart;

    if (!advance(block, in, fields[0].lines_before))
        return fail_at_end(block, in, block->first);
    if (block->first == 0)
        note_spacing(block, in->line);

    struct record record = {in->line, fields, count, block->integers};
    if (block->was_split && record_split(&record, block->numbers))
        return accept_split(block, in, &record);
    struct cut cut = record_cut(&record, block->numbers);
    if (!fits(block, in->line, cut)) {
        if (record_split(&record, block->numbers))
            return accept_split(block, in, &record);
        cut = record_cut(&record, block->numbers);
    }
    return accept_cut(block, in, cut);
}

// Under a format without widths, a line holds any number of numbers.
static bool read_free_line(struct block *block, struct input *in) {
    if (!advance(block, in, 1))
        return fail_at_end(block, in, block->first);
    if (!in->terminated)
        return fail_cut_off(block, in);
    struct text rest = text_trim(in->line);
    for (; rest.length > 0 && !is_last_line(block); block->count++) {
        if (block->count == FREE_BATCH) {
            in->line = rest;
            input_put_back(in);
            break;
        }
        if (record_next_number(&rest, block->integers, &block->numbers[block->count]).length == 0)
            return fail_not_a_number(block, in, block->count, text_next_word(&rest));
    }
    return true;
}

bool block_next(struct block *block, struct input *in) {
    block->first += block->count;
    block->count = 0;
    if (in->failed || block->first == block->total)
        return false;
    bool fixed = block->format->count > 0;
    if (!block->numbers)
        block->numbers = calloc(fixed ? block->format->widest_line : FREE_BATCH, sizeof(double));
    if (!block->numbers)
        return input_fail(in, "out of memory");
    return fixed ? read_fixed_line(block, in) : read_free_line(block, in);
}

void block_free(struct block *block) {
    free(block->numbers);
    block->numbers = NULL;
}
