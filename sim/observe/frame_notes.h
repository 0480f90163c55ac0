/* What a listener keeps about each call frame. A note is zeroed when its call begins. */
#ifndef WARPSIM_OBSERVE_FRAME_NOTES_H
#define WARPSIM_OBSERVE_FRAME_NOTES_H

#include "exec/object.h"

struct frame_notes {
    struct map by_frame;
    struct frame_note *recent;
};

/* `bytes` may depend only on the frame's routine. */
void *note_on_frame(struct frame_notes *notes, const struct frame *frame, size_t bytes);
/* A byte for each of a local array's, for lane 0. The other lanes' follow at the array's stride. */
uint8_t *note_on_array(struct frame_notes *notes, const struct object *array);
void frame_notes_free(struct frame_notes *notes);

#endif
