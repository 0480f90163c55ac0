// What a case of the kit makes: arrays, streams and events. The script knows each by a number.
#ifndef WARPLAB_SLOTS_H
#define WARPLAB_SLOTS_H

enum slot_kind { SLOT_POINTER, SLOT_HOST, SLOT_PINNED, SLOT_DEVICE, SLOT_STREAM, SLOT_EVENT };

// Makes room for a case's slots, and releases them all.
void slots_begin(int count);
void slots_end(void);

// Reads the rest of a script's step, and makes what it describes.
void slot_make(enum slot_kind kind);

// A SLOT_POINTER is the lab's own to release.
void slot_keep(int number, const void *pointer);
void *slot_address(int number);

// Sends an array to the grader. Of one that repeats a pattern, it sends the first repeat and then
// the first that differs from it, or the last if none does.
void slot_send(int number, const char *name);

// Waits for the current device, and for each that holds a slot.
void slots_wait(void);

#endif
