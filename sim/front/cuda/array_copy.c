/* Copies to and from arrays, in which x and the width count bytes. */
#include "front/cuda/array.h"
#include "front/cuda/copy.h"

/* An array, or else rows in plain memory. */
struct end {
    handle array;
    size_t x, y;
    const void *pointer;
    size_t pitch;
};

#define ARRAY(name, left, top) ((struct end){.array = (name), .x = (left), .y = (top)})
#define ROWS(start, step) ((struct end){.pointer = (start), .pitch = (step)})

/* A copy of one line, as the oldest calls make it, may run on through an array's next rows. */
static bool resolve(struct end *e, size_t width, size_t height, bool is_line) {
    const struct array *array = array_find(e->array);
    if (!array)
        return !e->array;
    e->pointer = (void *)texel_address(&array->texels, e->x, e->y, 0);
    e->pitch = is_line ? width : array->texels.pitch;
    return is_line || height == 0 || width > e->pitch || e->x <= e->pitch - width;
}

static status copy(struct end to, struct end from, size_t width, size_t height, bool is_line,
                   unsigned direction, bool async, handle stream) {
    if (!resolve(&to, width, height, is_line) || !resolve(&from, width, height, is_line))
        return cudaErrorInvalidValue;
    return copy_submit(
        copy_rows((void *)to.pointer, to.pitch, from.pointer, from.pitch, width, height, async),
        direction, stream);
}

/* Defines a call and its asynchronous twin. */
#define COPIES(name, to, from, width, height, is_line, ...)                                        \
    API status name(__VA_ARGS__, unsigned direction) {                                             \
        return LIVE_CALL(copy(to, from, width, height, is_line, direction, false, 0));             \
    }                                                                                              \
    API status name##Async(__VA_ARGS__, unsigned direction, handle stream) {                       \
        return LIVE_CALL(copy(to, from, width, height, is_line, direction, true, stream));         \
    }

COPIES(cudaMemcpy2DToArray, ARRAY(to, x, y), ROWS(from, pitch), width, height, false, handle to,
       size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height)
COPIES(cudaMemcpy2DFromArray, ROWS(to, pitch), ARRAY(from, x, y), width, height, false, void *to,
       size_t pitch, handle from, size_t x, size_t y, size_t width, size_t height)
COPIES(cudaMemcpyToArray, ARRAY(to, x, y), ROWS(from, bytes), bytes, 1, true, handle to, size_t x,
       size_t y, const void *from, size_t bytes)
COPIES(cudaMemcpyFromArray, ROWS(to, bytes), ARRAY(from, x, y), bytes, 1, true, void *to,
       handle from, size_t x, size_t y, size_t bytes)

API status cudaMemcpy2DArrayToArray(handle to, size_t to_x, size_t to_y, handle from, size_t from_x,
                                    size_t from_y, size_t width, size_t height,
                                    unsigned direction) {
    return LIVE_CALL(copy(ARRAY(to, to_x, to_y), ARRAY(from, from_x, from_y), width, height, false,
                          direction, false, 0));
}
