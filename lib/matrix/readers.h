// One reader for each kind of file. On failure, what they leave in *m is still to be freed.
#ifndef WARPLAB_MATRIX_READERS_H
#define WARPLAB_MATRIX_READERS_H

#include "input.h"

bool hb_read(struct input *in, struct matrix *m);

bool market_is_banner(struct text line);
bool market_read(struct input *in, struct matrix *m);

#endif
