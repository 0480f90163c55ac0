// Reads the pointers, row indices and values of a Harwell-Boeing or Rutherford-Boeing file.
#include "block.h"
#include "entries.h"
#include "hb_header.h"
#include "readers.h"
#include "record.h"

#include <string.h>

// `place` counts from 0; `start` holds the pointers before it, already less 1.
static bool check_pointer(struct input *in, const struct matrix *m, const int *start, int place,
                          double pointer) {
    if (place == 0 && pointer != 1)
        return input_fail(in, "the first pointer is %.0f; pointers and row indices count from 1",
                          pointer);
    if (place > 0 && pointer <= start[place - 1])
        return input_fail(in, "pointer %d (%.0f) is less than pointer %d (%d)", place + 1, pointer,
                          place, start[place - 1] + 1);
    if (pointer > m->entries + 1 || (place == m->cols && pointer != m->entries + 1))
        return input_fail(in, "pointer %d is %.0f, but with %d entries the last must be %d",
                          place + 1, pointer, m->entries, m->entries + 1);
    return true;
}

static bool read_pointers(struct input *in, const struct hb_header *header, struct matrix *m) {
    struct block block = {
        .format = &header->pointers, .noun = "pointer", .total = m->cols + 1, .integers = true};
    struct growing array = {.item_size = sizeof(int), .limit = block.total};
    while (block_next(&block, in) && entries_reserve(in, &array, block.first + block.count)) {
        int *start = array.items;
        for (int i = 0; i < block.count; i++) {
            if (!check_pointer(in, m, start, block.first + i, block.numbers[i]))
                break;
            start[block.first + i] = (int)block.numbers[i] - 1;
        }
    }
    m->col_start = array.items;
    block_free(&block);
    return m->col_start && !in->failed;
}

static bool read_indices(struct input *in, const struct hb_header *header, struct matrix *m) {
    struct block block = {
        .format = &header->indices, .noun = "row index", .total = m->entries, .integers = true};
    struct growing array = {.item_size = sizeof(int), .limit = block.total};
    struct sides sides = {0};
    int col = 0;
    entries_reserve(in, &array, 0);
    while (block_next(&block, in) && entries_reserve(in, &array, block.first + block.count)) {
        int *rows = array.items;
        for (int i = 0; i < block.count; i++) {
            int entry = block.first + i;
            while (entry >= m->col_start[col + 1])
                col++;
            if (!entries_check_place(in, m, &sides, entry + 1, block.numbers[i], col + 1))
                break;
            rows[entry] = (int)block.numbers[i] - 1;
        }
    }
    m->row_index = array.items;
    block_free(&block);
    return !in->failed;
}

// Blank fields are zeros and text after the fields is ignored, but a file with another count of
// values to a line than it declares looks just the same. Then its lines do not come out even.
static void settle_doubt(struct input *in, const struct hb_header *header,
                         const struct block *block) {
    bool even = header->value_lines == (double)block->lines;
    if (!header->has_right_hand_sides) {
        double ignored = 0;
        even =
            !input_next_nonblank(in) || record_next_number(&in->line, false, &ignored).length == 0;
    }
    if (!even) {
        in->number = block->doubtful_line;
        input_fail(in, "the line has more or fewer values than the format %s says",
                   block->format->name.chars);
    }
}

static bool read_values(struct input *in, const struct hb_header *header, struct matrix *m) {
    // The row indices have proved the count by now.
    struct growing array = {.item_size = sizeof(double), .limit = m->entries};
    if (!entries_reserve(in, &array, m->entries))
        return false;
    m->values = array.items;
    if (header->is_pattern) {
        for (int i = 0; i < m->entries; i++)
            m->values[i] = 1;
        return true;
    }

    struct block block = {.format = &header->values,
                          .noun = "value",
                          .total = m->entries,
                          .more_follows = header->has_right_hand_sides};
    while (block_next(&block, in))
        memcpy(m->values + block.first, block.numbers, (size_t)block.count * sizeof(double));
    if (!in->failed && block.doubtful_line > 0)
        settle_doubt(in, header, &block);
    block_free(&block);
    return !in->failed;
}

bool hb_read(struct input *in, struct matrix *m) {
    struct hb_header header;
    bool ok = hb_header_read(in, &header, m) && read_pointers(in, &header, m) &&
              read_indices(in, &header, m) && read_values(in, &header, m);
    hb_header_free(&header);
    return ok;
}
