#include "front/opencl/grants.h"

#include "exec/report.h"
#include "exec/request.h"

static VEC(const struct cl_buffer *) granted;

static bool allows(const struct cl_buffer *b, const struct request *r) {
    return !(r->writes && (b->flags & CL_MEM_READ_ONLY)) &&
           !(r->reads && (b->flags & CL_MEM_WRITE_ONLY));
}

static bool holds(const struct cl_buffer *b, size_t start, size_t end) {
    return start >= b->offset && end <= b->offset + b->bytes;
}

/* Of the arguments in the request's allocation, the one that comes nearest to granting the bytes.
 */
static const struct cl_buffer *best_grant(const struct request *r, size_t start, size_t end) {
    const struct cl_buffer *best = NULL;
    EACH (each, granted) {
        const struct cl_buffer *b = *each;
        if (b->allocation == r->object.allocation &&
            (!best || (holds(b, start, end) && (allows(b, r) || !holds(best, start, end)))))
            best = b;
    }
    return best;
}

static bool is_granted(const struct request *r, size_t start, size_t end) {
    const struct cl_buffer *b = best_grant(r, start, end);
    return !b ||
           (holds(b, start, end) && allows(b, r) && !mapping_in_the_way(b, start, end, r->writes));
}

static void report(const struct request *r, uint32_t lane) {
    size_t start = offset_of(r, lane), end = start + r->bytes;
    const struct cl_buffer *b = best_grant(r, start, end);
    const struct step *s = r->step;
    bool inside = holds(b, start, end);
    enum kind kind = inside && allows(b, r) ? KIND_STREAM_RACE : KIND_OUT_OF_BOUNDS;
    if (!report_is_wanted(s->warp->block, kind, s->in->line))
        return;
    const char *why = !inside                        ? "which is outside it"
                      : kind == KIND_STREAM_RACE     ? "while the host has that mapped"
                      : b->flags & CL_MEM_WRITE_ONLY ? "which is CL_MEM_WRITE_ONLY"
                                                     : "which is CL_MEM_READ_ONLY";
    struct finding *f = report_at(
        s->warp->block, kind, s->in->line, "%s %s offset %td of a %sbuffer of %zu bytes, %s",
        lane_name(s->warp, lane).text, r->writes ? "writes" : "reads",
        (ptrdiff_t)(start - b->offset), b->whole == b ? "" : "sub-", b->bytes, why);
    if (kind == KIND_STREAM_RACE)
        mapping_relate(f, mapping_in_the_way(b, start, end, r->writes));
    else
        finding_fix(f, inside
                           ? "These flags say what kernels may do. Create the buffer with "
                             "CL_MEM_READ_WRITE, or check the order of the arguments."
                           : "A kernel counts from the sub-buffer's own start. Check the index.");
    memory_relate(f, b->allocation);
}

static enum verdict on_access(const struct own *own, struct request *r) {
    (void)own;
    if (is_granted(r, start_of(r), end_of(r)))
        return GO_ON;
    EACH_LANE (lane, r->mask)
        if (!is_granted(r, offset_of(r, lane), offset_of(r, lane) + r->bytes))
            report(r, lane);
    return GO_ON;
}

static void block_made(const struct own *own, struct block *block) {
    bool limits_reads = false, limits_writes = false;
    EACH (each, granted) {
        bool limited = (*each)->whole != *each || (*each)->mappings.count;
        limits_reads |= limited || ((*each)->flags & CL_MEM_WRITE_ONLY);
        limits_writes |= limited || !((*each)->flags & CL_MEM_READ_WRITE);
    }
    HEAR(&block->audience, own, access[GLOBAL_READ], limits_reads);
    HEAR(&block->audience, own, access[GLOBAL_WRITE], limits_writes);
}

void grants_set(void *const *objects, size_t count) {
    static const struct listener listener = {
        .is_check = true,
        .block_made = block_made,
        .access = {[GLOBAL_READ] = on_access, [GLOBAL_WRITE] = on_access}};
    static bool listening;
    if (!listening && sim->settings.check)
        listening = sim_listen(sim, &listener);
    granted.count = 0;
    for (size_t i = 0; i < count; i++)
        if (((const struct handle *)objects[i])->kind == A_BUFFER)
            PUSH(granted, objects[i]);
}
