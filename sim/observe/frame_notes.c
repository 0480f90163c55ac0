#include "observe/frame_notes.h"

/* A frame's address always serves the same routine, so its note is kept for the next call. */
struct frame_note {
    const struct frame *frame;
    uint64_t serial;
    uint8_t bytes[];
};

void *note_on_frame(struct frame_notes *notes, const struct frame *frame, size_t bytes) {
    if (!notes->recent || notes->recent->frame != frame) {
        uint64_t *known = map_at(&notes->by_frame, (uintptr_t)frame);
        if (!*known)
            *known = (uintptr_t)xcalloc(1, sizeof *notes->recent + bytes);
        notes->recent = (struct frame_note *)*known;
        notes->recent->frame = frame;
    }
    if (notes->recent->serial != frame->serial)
        memset(notes->recent->bytes, 0, bytes);
    notes->recent->serial = frame->serial;
    return notes->recent->bytes;
}

uint8_t *note_on_array(struct frame_notes *notes, const struct object *array) {
    uint8_t *all = note_on_frame(notes, array->frame, LANES * array->stride);
    return all + (array->data - array->frame->areas[AREA_ARRAYS]);
}

void frame_notes_free(struct frame_notes *notes) {
    EACH_ENTRY (entry, &notes->by_frame)
        free((void *)entry->value);
    map_free(&notes->by_frame);
}
