#include "observe/time/kernel.h"

/* Beyond this many waves, neighbouring blocks are taken together. */
enum { MAX_WAVES = 12 };

struct sampled_block {
    struct load loads[WARP_CAUSES];
    struct totals totals;
};

/* Both structs are nothing but doubles. */
static void add_scaled(void *sum, const void *more, size_t bytes, double scale) {
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        ((double *)sum)[i] += scale * ((const double *)more)[i];
}

static struct crowd crowd_of(const struct kernel_model *k) {
    const struct launch *launch = k->launch;
    const struct card *card = k->card;
    const struct figures *f = &card->figures;
    double blocks =
        (double)MIN(k->occupancy.blocks, (launch->blocks - 1) / card->multiprocessors + 1);
    double shared = blocks * (double)shared_taken(card, launch->program, launch->dynamic_shared);
    double l1_bytes = MAX(f->l1_bytes - shared, f->l1_bytes / 8);
    double local =
        blocks * launch->threads * launch->program->routines.at[0].area_bytes[AREA_ARRAYS];
    double all_local = local * (double)MIN(launch->blocks, card->multiprocessors);
    return (struct crowd){.warps = blocks * launch->warps,
                          .multiprocessors = (double)MIN(launch->blocks, card->multiprocessors),
                          .l1_lines = l1_bytes / LINE_BYTES,
                          .l2_lines = (f->l2_kept_bytes + f->l2_lost_bytes) / 2 / LINE_BYTES,
                          .local_l1_misses = local > l1_bytes ? 1 - l1_bytes / local : 0,
                          .local_l2_misses =
                              all_local > f->l2_kept_bytes ? 1 - f->l2_kept_bytes / all_local : 0};
}

void kernel_model_start(struct kernel_model *k, const struct own *own, const struct launch *launch,
                        uint32_t *l2_count) {
    const struct card *card = &own->sim->card;
    *k = (struct kernel_model){.launch = launch, .card = card};
    k->occupancy = occupancy_of(card, launch->program, launch->threads, launch->dynamic_shared);
    k->occupancy.blocks = MAX(k->occupancy.blocks, 1);
    k->crowd = crowd_of(k);
    k->far = far_new(own, l2_count,
                     launch->blocks > card->multiprocessors ? (uint32_t)k->crowd.l1_lines : 0,
                     is_side_by_side(launch));
    k->load_count =
        MIN(launch->blocks, (size_t)MAX_WAVES * card->multiprocessors * k->occupancy.blocks);
}

void kernel_model_add_version(struct kernel_model *k, const struct plan *plan, enum cause without) {
    k->versions[k->version_count++] = (struct version){
        .without = without, .plan = plan, .loads = xcalloc(k->load_count, sizeof(struct load))};
}

/* The haul of a block whose lanes took neighbouring values, or whose atomics were its own. */
static struct haul mend(struct haul h, const struct outflow *o, const struct figures *f,
                        enum cause without) {
    if (without == CAUSE_ATOMICS && h.atomic_turns > 0) { /* one for each place is left */
        double left = o->atomic_sectors / h.atomic_turns;
        h.atomic_port *= left, h.atomic_l2 *= left, h.atomic_turns *= left;
    }
    if (without != CAUSE_UNCOALESCED)
        return h;
    double loaded = SECTOR_BYTES * o->fewest_loaded * f->clock_ghz;
    double stored = SECTOR_BYTES * o->fewest_stored * f->clock_ghz;
    h.port = MIN(h.port, o->fewest_loaded * f->port_sector_interval +
                             o->fewest_stored * f->port_store_sector_interval);
    h.l2 = MIN(h.l2, loaded / f->l2_read_rate + stored / f->l2_write_rate);
    h.dram_read = MIN(h.dram_read, loaded / f->dram_read_rate);
    h.dram_write = MIN(h.dram_write, stored / f->dram_write_rate);
    h.trip_cycles = h.lone_trip_cycles;
    return h;
}

/* Memory loses time where it turns from reading to writing, and most when it does both equally. */
static double dram_cycles(const struct figures *f, double read, double write) {
    read = MAX(read, 0);
    double loss = (f->dram_read_rate + f->dram_write_rate) / (2 * f->dram_copy_rate) - 1;
    return read + write + 2 * MAX(loss, 0) * MIN(read, write);
}

/* The assembler says how much it spills, but not where: so spills are spread evenly over the code.
 */
static void add_spills(struct load *load, struct outflow *o, const struct kernel_model *k) {
    const struct assembled *a = &k->launch->program->assembled;
    double each = SCHEDULERS * load->busy[BOUND_ISSUE] / (double)k->launch->program->code.count / 4;
    double stores = each * a->spill_stores, loads = each * a->spill_loads;
    load->busy[BOUND_ISSUE] += (stores + loads) / SCHEDULERS;
    load->busy[BOUND_L1] += (stores + loads) * k->card->figures.pass_interval;
    o->local_stores += stores, o->local_stored += SECTORS_PER_LINE * stores;
}

static void add_local(struct haul *h, const struct outflow *o, const struct kernel_model *k) {
    const struct figures *f = &k->card->figures;
    double loaded = SECTOR_BYTES * o->local_loaded, stored = SECTOR_BYTES * o->local_stored;
    double missed = f->clock_ghz * k->crowd.local_l2_misses;
    h->port +=
        o->local_loaded * f->port_sector_interval + o->local_stored * f->port_store_sector_interval;
    h->l2 += f->clock_ghz * (MAX(o->local_loads * f->l2_read_ns, loaded / f->l2_read_rate) +
                             MAX(o->local_stores * f->l2_part_write_ns, stored / f->l2_write_rate));
    h->dram_read += missed * MAX(o->local_loads * f->dram_read_ns, loaded / f->dram_read_rate);
    h->dram_write += missed * MAX(o->local_stores * f->dram_write_ns, stored / f->dram_write_rate);
}

static struct load load_of(const struct kernel_model *k, const struct block_summary *summary,
                           const struct paced *paced, struct haul haul, enum cause without) {
    const struct figures *f = &k->card->figures;
    struct outflow outflow = summary->outflow, *o = &outflow;
    struct haul h = mend(haul, o, f, without);
    double further = h.trips ? h.trip_cycles / h.trips - f->l2_latency : 0;
    struct load load = {.alone = f->block_latency + summary->stores * f->store_latency +
                                 MAX(paced->life.cycles + further * paced->life.trips,
                                     paced->waiting.cycles + further * paced->waiting.trips)};
    memcpy(load.busy, paced->busy, sizeof paced->busy);
    if (k->launch->program->assembled.spill_stores)
        add_spills(&load, o, k);
    if (without != CAUSE_LOCAL_MEMORY && o->local_loads + o->local_stores > 0)
        add_local(&h, o, k);
    load.busy[BOUND_BLOCKS] = MAX(f->block_ns * f->clock_ghz * k->card->multiprocessors,
                                  k->launch->warps * f->warp_start_interval);
    load.busy[BOUND_PORT] = h.port + h.atomic_port;
    load.busy[BOUND_L2] = h.l2 + h.atomic_l2;
    load.busy[BOUND_DRAM] = dram_cycles(f, h.dram_read, h.dram_write);
    load.busy[BOUND_LINK] =
        f->clock_ghz * (o->host_bytes / f->upload_rate +
                        o->peer_bytes / (f->peer_rate > 0 ? f->peer_rate : f->upload_rate));
    load.busy[BOUND_ATOMICS] = h.atomic_turns; /* made cycles once the busiest place is known */
    return load;
}

/* Adds the blocks from `first` up to `end`, which are all like this one. */
static void add_blocks(struct kernel_model *k, const struct sampled_block *b, uint64_t first,
                       uint64_t end) {
    uint64_t blocks = k->launch->blocks;
    add_scaled(&k->totals, &b->totals, sizeof b->totals, (double)(end - first));
    for (uint64_t next; first < end; first = next) {
        size_t index = (size_t)((unsigned __int128)first * k->load_count / blocks);
        next = first + 1 == end
                   ? end
                   : (uint64_t)(((unsigned __int128)(index + 1) * blocks - 1) / k->load_count) + 1;
        next = MIN(next, end);
        for (uint32_t i = 0; i < k->version_count; i++)
            add_scaled(&k->versions[i].loads[index], &b->loads[i], sizeof(struct load),
                       (double)(next - first));
    }
}

/* Blocks that did not run are like the later half of those before, which found the caches warm. */
static void fill_gap(struct kernel_model *k, uint64_t end) {
    if (end > k->next_block) {
        struct sampled_block mean = {0};
        size_t first = k->window.count / 2;
        for (size_t i = first; i < k->window.count; i++)
            add_scaled(&mean, &k->window.at[i], sizeof mean, 1 / (double)(k->window.count - first));
        add_blocks(k, &mean, k->next_block, end);
        far_skip(&k->far, mean.totals.lines_counted * (double)(end - k->next_block));
        k->window.count = 0;
    }
}

void kernel_model_add(struct kernel_model *k, uint64_t block, const void *bytes, size_t count) {
    const struct block_summary *summary = bytes;
    const struct paced *paced = (const void *)(summary + 1);
    const struct touch *touches = (const void *)(paced + k->version_count);
    fill_gap(k, block);
    struct haul h =
        far_block(&k->far, block, touches,
                  (size_t)((const char *)bytes + count - (const char *)touches) / sizeof *touches);
    struct sampled_block b;
    b.loads[0] = load_of(k, summary, paced, h, k->versions[0].without);
    for (uint32_t i = 1; i < k->version_count; i++)
        b.loads[i] = load_of(k, summary, &paced[i], h, k->versions[i].without);
    const struct outflow *o = &summary->outflow;
    double evenness = paced->waiting.cycles > 0 ? paced->mean_warp / paced->waiting.cycles : 1;
    double start = k->card->figures.block_latency;
    b.totals = (struct totals){.l1_sectors = o->sectors_loaded,
                               .l1_hits = o->sectors_loaded - o->sectors_missed + h.l1_hits,
                               .l2_sectors = h.l2_sectors,
                               .l2_hits = h.l2_hits,
                               .dram_bytes = h.dram_bytes,
                               .dram_read = h.dram_read,
                               .dram_write = h.dram_write,
                               .lines_counted = h.lines_counted,
                               .even_alone = start + evenness * (b.loads[0].alone - start)};
    add_blocks(k, &b, block, block + 1);
    k->next_block = block + 1;
    if (k->launch->sim->settings.sample) {
        memset(b.loads + k->version_count, 0, (WARP_CAUSES - k->version_count) * sizeof *b.loads);
        PUSH(k->window, b);
    }
}

void kernel_model_close(struct kernel_model *k) {
    const struct launch *launch = k->launch;
    if (k->window.count)
        fill_gap(k, launch->blocks);
    double atomics =
        far_busiest_atomics(&k->far) * (double)launch->blocks / (double)MAX(launch->blocks_run, 1);
    double turns = 0;
    for (size_t i = 0; i < k->load_count; i++)
        turns += k->versions[0].loads[i].busy[BOUND_ATOMICS];
    for (struct version *v = k->versions; v < k->versions + k->version_count; v++) {
        for (struct load *load = v->loads; load < v->loads + k->load_count; load++) {
            load->alone = MAX(load->alone, 1); /* a block after a fault never ran */
            load->busy[BOUND_ATOMICS] *= turns > 0 ? atomics / turns : 0;
            add_scaled(&v->total, load, sizeof *load, 1);
        }
    }
}

void kernel_model_free(struct kernel_model *k, bool keep) {
    for (uint32_t i = 0; i < k->version_count; i++)
        free(k->versions[i].loads);
    RELEASE(k->window);
    far_end(&k->far, keep);
}

struct seating kernel_seating(const struct kernel_model *k) {
    const struct figures *f = &k->card->figures;
    double all = k->totals.dram_read + k->totals.dram_write;
    double writing = all > 0 ? MIN(2 * k->totals.dram_write / all, 1) : 0;
    return (struct seating){k->card->multiprocessors, k->occupancy.blocks,
                            f->read_knee + writing * (f->copy_knee - f->read_knee), f->block_knee};
}

struct waves kernel_waves(const struct kernel_model *k, const struct version *version) {
    return waves_run(version->loads, k->load_count, kernel_seating(k));
}

/* The time of a launch that does nothing has one block's start in it. */
double kernel_seconds(const struct kernel_model *k, double cycles) {
    const struct figures *f = &k->card->figures;
    return 1e-9 * (f->launch_ns + MAX(cycles - f->block_latency, 0) / f->clock_ghz);
}

enum bound kernel_limits(const struct kernel_model *k, double cycles[BOUND_COUNT]) {
    const struct version *v = &k->versions[0];
    const struct figures *f = &k->card->figures;
    enum bound bound = BOUND_ISSUE, pipe = BOUND_FP32;
    for (enum bound i = 0; i < (enum bound)RESOURCES; i++) {
        cycles[i] = v->total.busy[i] / (i < BOUND_L2 ? k->crowd.multiprocessors : 1);
        bound = cycles[i] > cycles[bound] ? i : bound;
        pipe = i > BOUND_ISSUE && i < BOUND_L1 && cycles[i] > cycles[pipe] ? i : pipe;
    }
    cycles[BOUND_LATENCY] = v->total.alone / (k->card->multiprocessors * k->occupancy.blocks);
    for (size_t i = 0; i < k->load_count; i++)
        cycles[BOUND_LATENCY] = MAX(cycles[BOUND_LATENCY], v->loads[i].alone);
    cycles[BOUND_LAUNCH] = f->launch_ns * f->clock_ghz;
    if (cycles[BOUND_LAUNCH] > MAX(cycles[bound], cycles[BOUND_LATENCY]))
        return BOUND_LAUNCH;
    /* A block's life includes its own work, and issue slots include every unit's instructions. */
    if (cycles[bound] < 0.75 * cycles[BOUND_LATENCY])
        return BOUND_LATENCY;
    return bound == BOUND_ISSUE && cycles[pipe] > 0.75 * cycles[bound] ? pipe : bound;
}
