/* bad-printf: a kernel's format that does not fit its arguments.
 *
 * PTX has no types for them. But the compiler stores them in a local array just before the call, so
 * the bytes that the format takes can be compared with those stores.
 */
#include "exec/printing.h"
#include "exec/report.h"
#include "exec/request.h"
#include "observe/frame_notes.h"

/* The note on a byte is the size of the value that was stored there since the last printf, or 0. */
static enum verdict local_write(const struct own *own, struct request *r) {
    uint8_t *sizes = r->object.frame ? note_on_array(own->for_block, &r->object) : NULL;
    EACH_LANE (lane, sizes ? r->mask : 0)
        memset(sizes + lane * r->object.stride + offset_of(r, lane),
               (int)type_bytes(r->step->in->type), r->bytes);
    return GO_ON;
}

static void report(const struct printing *p, const char *conversion, const char *problem) {
    const struct step *s = p->step;
    if (!report_is_wanted(s->warp->block, KIND_BAD_PRINTF, s->in->line))
        return;
    int length = 2 + (int)strspn(conversion + 1, "-+ #*.0123456789hlzjt");
    finding_fix(report_at(s->warp->block, KIND_BAD_PRINTF, s->in->line,
                          "the %.*s that %s prints %s", length, conversion,
                          lane_name(s->warp, p->lane).text, problem),
                "Give each conversion one argument: %%d for an int, %%lld or %%llu for a 64-bit "
                "integer or a size_t, %%f for a float or a double, %%p for a pointer, and %%s for "
                "a string in device memory.");
}

/* A compiler may store two ints as one value. Then the format takes both halves, and leaves nothing
 * over. */
static const struct field *find_half_taken(const struct printing *p, const uint8_t *sizes,
                                           uint32_t room) {
    uint32_t end = LAST(p->fields).offset + LAST(p->fields).bytes;
    bool is_any_left = end < room && sizes[end];
    EACH (field, p->fields) {
        if (sizes[field->offset] <= field->bytes || field->offset % 8)
            continue;
        if (is_any_left || field == &LAST(p->fields) || field[1].bytes != field->bytes)
            return field;
    }
    return NULL;
}

static void check(const struct printing *p, const uint8_t *sizes, uint32_t room) {
    EACH (field, p->fields) {
        if (field->offset + field->bytes <= room && !memchr(sizes + field->offset, 0, field->bytes))
            continue;
        report(p, field->conversion,
               field->offset < room && sizes[field->offset]
                   ? "needs 8 bytes, but its argument is an integer of 4"
                   : "has no argument left, or one before it has the wrong size");
        return;
    }
    const struct field *half = find_half_taken(p, sizes, room);
    if (half)
        report(p, half->conversion,
               "takes 4 bytes, but its argument has 8: it is a real, a pointer or a long");
    else if (p->stray_string)
        report(p, p->stray_string, "is given no string that the device can reach");
}

static void formatted(const struct own *own, const struct printing *p) {
    uint32_t start;
    struct object o = printed_values(p, &start);
    uint8_t *sizes =
        o.frame ? note_on_array(own->for_block, &o) + p->lane * o.stride + start : NULL;
    if (p->is_understood && p->fields.count && !p->values)
        report(p, p->fields.at->conversion, "has no argument");
    else if (p->is_understood && p->fields.count && sizes)
        check(p, sizes, o.bytes - start);
    if (sizes)
        memset(sizes, 0, o.bytes - start);
}

static bool launch_starts(const struct own *own, struct launch *launch) {
    (void)own;
    const struct program *p = launch->program;
    EACH (call, p->calls)
        if (call->function >= 0 && !strcmp(p->module->functions.at[call->function].name, "vprintf"))
            return !p->is_opencl; /* whose vectors are stored by other rules */
    return false;
}

static void block_dropped(const struct own *own, struct block *block, bool keep) {
    (void)block, (void)keep;
    frame_notes_free(own->for_block);
}

const struct listener formats_listener = {
    .is_check = true,
    .block_bytes = sizeof(struct frame_notes),
    .launch_starts = launch_starts,
    .access = {[LOCAL_WRITE] = local_write},
    .formatted = formatted,
    .block_dropped = block_dropped,
};
