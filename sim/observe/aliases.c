/* shared-alias: two extern __shared__ arrays that are used as if they were separate.
 *
 * Two names for the same bytes are no mistake: a kernel may use one after the other, or use each
 * for its own part, or write by one and read by the other. The mistake is to store by one name,
 * overwrite that unread by a second, which is read back too, and then read by the first again.
 */
#include "exec/report.h"
#include "exec/request.h"

/* A set of names has a bit for each window, modulo its width. */
typedef uint16_t names;

struct byte_use {
    names writer, readers; /* the last to write it, and those that have read that value */
    names victims;         /* whose values were overwritten unread */
    uint16_t writer_window;
    uint32_t write_line;
};

struct aliases {
    struct byte_use *bytes;
    names read; /* that the block has read by */
    bool is_suspect, is_reported;
    /* A read that got another name's value. */
    struct byte_use found;
    uint32_t line, window, offset;
    struct thread_name thread;
};

static struct short_name name_of(const struct program *p, uint32_t window) {
    return short_name(p->shared.at[window].name.text, p->shared.at[window].name.length);
}

static void report(const struct aliases *a, struct block *block) {
    const struct program *p = block->launch->program;
    if (!report_is_wanted(block, KIND_SHARED_ALIAS, a->line))
        return;
    struct short_name own = name_of(p, a->window), other = name_of(p, a->found.writer_window);
    struct finding *f = report_at(block, KIND_SHARED_ALIAS, a->line,
                                  "%s reads offset %u of '%s', and gets what was stored in '%s': "
                                  "all extern __shared__ arrays start at the same address",
                                  a->thread.text, a->offset, own.text, other.text);
    finding_relate(f, place_of_line(p, a->found.write_line), "'%s' is written here", other.text);
    finding_fix(f, "Declare one extern __shared__ array, and cut it up with pointers, as in "
                   "float *second = first + n;");
}

static void note_read(struct aliases *a, const struct request *r, uint32_t lane, names name) {
    uint32_t offset = offset_of(r, lane);
    for (struct byte_use *b = a->bytes + offset; b < a->bytes + offset + r->bytes; b++) {
        b->readers |= name;
        if (a->is_suspect || !(b->victims & name))
            continue;
        a->is_suspect = true;
        a->found = *b;
        a->line = r->step->in->line;
        a->window = r->object.named_window;
        a->offset = offset;
        a->thread = lane_name(r->step->warp, lane);
    }
    a->read |= name;
}

static void note_write(struct aliases *a, const struct request *r, uint32_t lane, names name) {
    uint32_t offset = offset_of(r, lane);
    for (struct byte_use *b = a->bytes + offset; b < a->bytes + offset + r->bytes; b++) {
        names victims = b->victims | (b->readers & name ? 0 : b->writer);
        *b = (struct byte_use){name, 0, victims & ~name, (uint16_t)r->object.named_window,
                               r->step->in->line};
    }
}

static enum verdict shared_access(const struct own *own, struct request *r) {
    struct aliases *a = own->for_block;
    if (r->object.window != DYNAMIC_SHARED || a->is_reported)
        return GO_ON;
    names name = (names)(1u << r->object.named_window % (8 * sizeof name));
    EACH_LANE (lane, r->mask) {
        if (r->reads)
            note_read(a, r, lane, name);
        if (r->writes)
            note_write(a, r, lane, name);
    }
    a->is_reported = a->is_suspect && (a->read & a->found.writer);
    if (a->is_reported)
        report(a, r->step->warp->block);
    return GO_ON;
}

static bool launch_starts(const struct own *own, struct launch *launch) {
    (void)own;
    EACH (variable, launch->program->shared)
        if (variable->is_alias)
            return true;
    return false;
}

static void block_made(const struct own *own, struct block *block) {
    struct aliases *a = own->for_block;
    a->bytes = xcalloc(block->launch->dynamic_shared, sizeof *a->bytes);
}

static void block_starts(const struct own *own, struct block *block) {
    struct aliases *a = own->for_block;
    *a = (struct aliases){
        .bytes = memset(a->bytes, 0, block->launch->dynamic_shared * sizeof *a->bytes)};
}

static void block_dropped(const struct own *own, struct block *block, bool keep) {
    (void)block, (void)keep;
    free(((struct aliases *)own->for_block)->bytes);
}

static void launch_ends(const struct own *own, struct launch *launch, bool keep) {
    (void)own, (void)keep;
    drop_consequences(launch, 1u << KIND_SHARED_ALIAS, KIND_SHARED_RACE);
}

const struct listener aliases_listener = {
    .is_check = true,
    .block_bytes = sizeof(struct aliases),
    .launch_starts = launch_starts,
    .block_made = block_made,
    .block_starts = block_starts,
    .access = {[SHARED_READ] = shared_access, [SHARED_WRITE] = shared_access},
    .block_dropped = block_dropped,
    .launch_ends = launch_ends,
};
