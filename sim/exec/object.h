/* From an address to the object that it belongs to. */
#ifndef WARPSIM_EXEC_OBJECT_H
#define WARPSIM_EXEC_OBJECT_H

#include "exec/threads.h"

/* An allocation, a shared variable, a local array, an area of a frame, or the kernel's arguments.
 */
struct object {
    enum space space;
    uint32_t bytes, window;
    uint64_t base;
    uint8_t *data; /* NULL if this launch may not use it */
    size_t stride; /* from one lane's copy to the next */
    struct allocation *allocation;
    const struct frame *frame; /* of a local array */
    uint32_t named_window;     /* of shared memory: differs from `window` for an alias */
};

/* What a generic address is in or near. Where there is nothing, the base is 0. */
struct object object_at(const struct step *s, uint64_t address);
struct description object_describe(const struct program *program, const struct object *object);

#endif
