/* The counts of a launch, by source line. They are sums, so the blocks' order does not matter. */
#include "observe/traffic.h"

/* How many more warps and threads ran an instruction than ran the one before it. */
struct rise {
    uint64_t warps, threads;
};

struct tallies {
    struct rise *rises;   /* by instruction */
    struct counts *lines; /* by the program's line */
};

static struct counts *counts_at(const struct own *own, const struct step *s) {
    return &((struct tallies *)own->for_block)->lines[s->in->line];
}

static void block_made(const struct own *own, struct block *block) {
    const struct program *p = block->launch->program;
    *(struct tallies *)own->for_block =
        (struct tallies){xcalloc(p->code.count + 1, sizeof(struct rise)),
                         xcalloc(p->lines.count, sizeof(struct counts))};
}

static void ran(const struct own *own, const struct stretch *s) {
    struct rise *rises = ((struct tallies *)own->for_block)->rises;
    rises[s->first].warps++, rises[s->first].threads += s->threads;
    rises[s->end].warps--, rises[s->end].threads -= s->threads;
}

static enum verdict count_atomic(const struct own *own, const struct request *r) {
    struct counts *counts = counts_at(own, r->step);
    counts->atomics += count_lanes(r->mask);
    *(r->object.allocation ? &counts->global_atomics : &counts->shared_atomics) +=
        count_lanes(r->mask);
    counts->atomic_conflicts += count_repeats(r);
    counts->float_atomics += is_float(r->step->in->type) ? count_lanes(r->mask) : 0;
    return GO_ON;
}

static uint32_t bytes_asked(const struct request *r) {
    return r->bytes * (r->mask == ALL_LANES ? LANES : count_lanes(r->mask));
}

static enum verdict global_read(const struct own *own, struct request *r) {
    struct counts *counts = counts_at(own, r->step);
    if (r->object.allocation->origin == FROM_CONSTANT)
        return GO_ON;
    counts->ld_requests += r->is_first && counts_as(r, ROW_BYTES);
    counts->ld_sectors += counts_as(r, SECTOR_BYTES) ? sectors_of(r) : 0;
    counts->async_bytes += r->step->in->flags & F_ASYNC ? bytes_asked(r) : 0;
    counts->ld_bytes += bytes_asked(r);
    return GO_ON;
}

static enum verdict global_write(const struct own *own, struct request *r) {
    struct counts *counts = counts_at(own, r->step);
    if (r->reads)
        return count_atomic(own, r);
    counts->st_requests += r->is_first && counts_as(r, ROW_BYTES);
    counts->st_sectors += counts_as(r, SECTOR_BYTES) ? sectors_of(r) : 0;
    counts->async_bytes += r->step->in->flags & F_ASYNC ? bytes_asked(r) : 0;
    counts->st_bytes += bytes_asked(r);
    return GO_ON;
}

static enum verdict shared_access(const struct own *own, struct request *r) {
    struct counts *counts = counts_at(own, r->step);
    if (r->reads && r->writes)
        return count_atomic(own, r);
    counts->shared_requests += r->is_first && counts_as(r, ROW_BYTES);
    counts->bank_conflicts += bank_conflicts(r);
    return GO_ON;
}

static void diverged(const struct own *own, const struct step *s) {
    counts_at(own, s)->divergent_branches++;
}

static void barrier_reached(const struct own *own, const struct step *s) {
    counts_at(own, s)->barriers++;
}

static void lanes_met(const struct own *own, const struct meeting *m) {
    counts_at(own, m->step)->shuffles += m->step->in->op == OP_SHFL;
}

static void printed(const struct own *own, const struct step *s) {
    counts_at(own, s)->printfs++;
}

static void add_to_launch(const struct tallies *tallies, struct launch *launch) {
    const struct program *p = launch->program;
    for (size_t line = 0; line < p->lines.count; line++)
        counts_add(&launch->lines[line], &tallies->lines[line]);
    uint64_t warps = 0, threads = 0;
    for (size_t pc = 0; pc < p->code.count; pc++) {
        const struct inst *in = &p->code.at[pc];
        warps += tallies->rises[pc].warps, threads += tallies->rises[pc].threads;
        if (!warps || (in->flags & F_SYNTHETIC))
            continue;
        launch->lines[in->line].warp_instructions += warps;
        launch->lines[in->line].thread_instructions += threads;
        launch->lines[in->line].flops += threads * in->flops;
        launch->lines[in->line].double_flops += in->type == TY_F64 ? threads * in->flops : 0;
        launch->lines[in->line].matrix_products += in->op == OP_MMA ? warps : 0;
    }
}

static void block_dropped(const struct own *own, struct block *block, bool keep) {
    struct tallies *tallies = own->for_block;
    if (keep)
        add_to_launch(tallies, block->launch);
    free(tallies->rises);
    free(tallies->lines);
}

/* Blocks that --sample skipped count like the others. */
static void launch_ends(const struct own *own, struct launch *launch, bool keep) {
    (void)own, (void)keep;
    if (!launch->blocks_run || launch->blocks_run == launch->blocks)
        return;
    double scale = (double)launch->blocks / (double)launch->blocks_run;
#define SCALE(name) line->name = (uint64_t)((double)line->name * scale + 0.5);
    for (struct counts *line = launch->lines; line < launch->lines + launch->program->lines.count;
         line++) {
        COUNTERS(SCALE)
    }
}

const struct listener counts_listener = {
    .block_bytes = sizeof(struct tallies),
    .block_made = block_made,
    .ran = ran,
    .access = {[GLOBAL_READ] = global_read,
               [GLOBAL_WRITE] = global_write,
               [SHARED_READ] = shared_access,
               [SHARED_WRITE] = shared_access},
    .diverged = diverged,
    .barrier_reached = barrier_reached,
    .lanes_met = lanes_met,
    .printed = printed,
    .launch_ends = launch_ends,
    .block_dropped = block_dropped,
};
