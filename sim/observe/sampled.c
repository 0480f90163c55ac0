/* --sample: follows the values that skipped blocks never wrote, and says where the program meets
 * them. An allocation's note says whether it has any. */
#include "exec/request.h"

struct uses {
    struct map read, written; /* allocations */
};

static bool *unfinished(const struct own *own, struct allocation *a) {
    return must_have(note_on(own, a, sizeof(bool)));
}

static void remark(const struct own *own, struct place place, const char *what,
                   const struct allocation *a, const char *effect) {
    struct finding f;
    finding_start(&f, KIND_NOTE, place, "this %s %s, which a sampled launch wrote only in part",
                  what, memory_describe(a).text);
    finding_fix(&f, "%s Run without --sample for the real values.", effect);
    journal_finding(&own->sim->journal, &f);
}

static bool launch_starts(const struct own *own, struct launch *launch) {
    (void)launch;
    return own->sim->settings.sample;
}

/* Sampled blocks run in order, so they can share the simulation's record. */
static enum verdict on_access(const struct own *own, struct request *r) {
    struct uses *uses = own->for_sim;
    *map_at(r->writes ? &uses->written : &uses->read, (uintptr_t)r->object.allocation) = 1;
    return GO_ON;
}

static void work_done(const struct own *own, const struct work *work, const struct launch *launch) {
    struct uses *uses = own->for_sim;
    bool is_unfinished = launch && launch->blocks_run < launch->blocks;
    EACH_ENTRY (entry, &uses->read) {
        struct allocation *a = (struct allocation *)entry_key(entry);
        if (!a->freed && *unfinished(own, a)) {
            remark(own, work->place, "kernel reads", a,
                   "If its addresses or branches depend on them, its time is wrong.");
            is_unfinished = true;
        }
    }
    EACH_ENTRY (entry, &uses->written) {
        struct allocation *a = (struct allocation *)entry_key(entry);
        if (a->freed || !is_unfinished)
            continue;
        *unfinished(own, a) = true;
        if (a->residence != IN_DEVICE) /* the host needs no copy to read it */
            remark(own, work->place, "program can read", a, "Its results will be wrong.");
    }
    map_clear(&uses->read);
    map_clear(&uses->written);
}

static void moved(const struct own *own, const struct work *work, const struct move *m) {
    if (!own->sim->settings.sample)
        return;
    bool is_unfinished = m->from && *unfinished(own, m->from);
    if (is_unfinished && (!m->to || m->to->residence != IN_DEVICE))
        remark(own, work->place, "copy reads", m->from, "The program's results will be wrong.");
    if (m->to && (is_unfinished || m->bytes == m->to->bytes))
        *unfinished(own, m->to) = is_unfinished;
}

static void sim_ends(const struct own *own) {
    struct uses *uses = own->for_sim;
    map_free(&uses->read);
    map_free(&uses->written);
}

const struct listener sampled_listener = {
    .is_timer = true,
    .sim_bytes = sizeof(struct uses),
    .moved = moved,
    .work_done = work_done,
    .sim_ends = sim_ends,
    .launch_starts = launch_starts,
    .access = {[GLOBAL_READ] = on_access, [GLOBAL_WRITE] = on_access},
};
