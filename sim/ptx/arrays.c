/* The compiler puts all of a function's local arrays in one block, and takes the address of each
 * with `add.u64 %rd, %SP, start`. This gives each such address a window of its own, so that every
 * pointer made from it still tells which array it belongs to. */
#include "ptx/decoder.h"

/* The start of the array whose address an instruction takes, or -1. */
static int64_t start_taken(struct decoder *d, const struct inst *in) {
    if (in->op != OP_ADD || in->type != TY_U64 || !(in->src[1] & IS_CONSTANT) ||
        (in->src[0] != d->stack_pointers[0] && in->src[0] != d->stack_pointers[1]))
        return -1;
    const struct program *p = d->program;
    uint64_t start = p->constants.at[operand_offset(in->src[1]) / sizeof(struct constant)].wide[0];
    return start < current_routine(d)->area_bytes[AREA_ARRAYS] ? (int64_t)start : -1;
}

void arrays_separate(struct decoder *d) {
    struct routine *routine = current_routine(d);
    struct inst *code = d->program->code.at;
    for (struct inst *in = code + routine->entry; in < code + routine->end; in++) {
        int64_t start = start_taken(d, in);
        size_t known = 0;
        while (known < routine->arrays.count && routine->arrays.at[known].offset != start)
            known++;
        if (start < 0 || known == MAX_WINDOWS)
            continue;
        if (known == routine->arrays.count)
            PUSH(routine->arrays, (struct slice){.offset = (uint32_t)start});
        in->src[1] = constant(d, (uint64_t)start + ((AREA_COUNT + known) << WINDOW_BITS));
    }
    EACH (array, routine->arrays) {
        uint32_t end = routine->area_bytes[AREA_ARRAYS];
        EACH (other, routine->arrays)
            end = other->offset > array->offset ? MIN(end, other->offset) : end;
        array->bytes = end - array->offset;
    }
}
