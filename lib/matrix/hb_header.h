// Reads the four or five lines that open a Harwell-Boeing or Rutherford-Boeing file.
#ifndef WARPLAB_MATRIX_HB_HEADER_H
#define WARPLAB_MATRIX_HB_HEADER_H

#include "format.h"
#include "input.h"

struct hb_header {
    struct format pointers, indices, values;
    double value_lines; // as claimed; often wrong, so used only to settle doubts
    bool is_pattern, has_right_hand_sides;
};

// Also sets the title, key, symmetry and size of *m. hb_header_free must follow in any case.
bool hb_header_read(struct input *in, struct hb_header *header, struct matrix *m);
void hb_header_free(struct hb_header *header);

#endif
