#include "observe/time/near.h"

enum { TABLE_BITS = 15, EPOCHS = 1 << 14, BANKS = 32, WORDS_PER_SECTOR = SECTOR_BYTES / 4 };

/* A line that the block has used, from its trip `first` to its trip `last`. */
struct cached_line {
    uint64_t line : 41, sectors : 4, warp : 5, epoch : 14; /* the warp that fetched it */
    uint32_t first, last;
};

/* What depends only on a request's pattern, and on where in a line it starts. */
struct shape {
    uint64_t pattern_number;
    uint32_t start, passes, fewest_passes, fewest_sectors, line_count;
    bool slides;
    struct line_use {
        int32_t line; /* counted from the first lane's */
        uint32_t words;
        uint16_t bytes, sectors;
    } lines[LANES];
};

struct near near_new(const struct figures *figures, const struct crowd *crowd, uint32_t slots) {
    return (struct near){.f = figures,
                         .crowd = crowd,
                         .shapes = xcalloc(slots, sizeof(struct shape)),
                         .lines = xcalloc(1 << TABLE_BITS, sizeof(struct cached_line))};
}

void near_block_starts(struct near *n) {
    if (++n->epoch == EPOCHS) {
        memset(n->lines, 0, sizeof *n->lines << TABLE_BITS);
        n->epoch = 1;
    }
    memset(n->trips, 0, sizeof n->trips);
    n->on_trip = n->trip_has_missed = n->has_stored = false;
    n->trips_made = n->new_lines[0] = n->new_lines[1] = n->trip_lines[0] = n->trip_lines[1] = 0;
    n->touches.count = 0;
    n->outflow = (struct outflow){0};
}

void near_barrier(struct near *n, uint32_t warps) {
    uint32_t furthest = 0;
    for (uint32_t i = 0; i < warps; i++)
        furthest = MAX(furthest, n->trips[i]);
    for (uint32_t i = 0; i < warps; i++)
        n->trips[i] = furthest;
}

void near_free(struct near *n) {
    free(n->shapes);
    free(n->lines);
    RELEASE(n->touches);
}

static void list_lines(struct shape *shape, const struct request *r) {
    uint32_t words = (uint32_t)low_bits((r->bytes + 3) / 4), count = 0, bytes = 0, steps = 0;
    EACH_LANE (lane, r->mask) {
        uint32_t offset = offset_of(r, lane), i = count;
        int32_t line = (int32_t)(offset / LINE_BYTES - r->first / LINE_BYTES);
        while (i && shape->lines[i - 1].line != line)
            i = r->pattern.rising ? 0 : i - 1;
        if (!i)
            shape->lines[(i = ++count) - 1] = (struct line_use){.line = line};
        steps |= (uint32_t)r->pattern.steps[lane];
        struct line_use *use = &shape->lines[i - 1];
        uint32_t own = words << offset % LINE_BYTES / 4;
        uint32_t more = r->bytes < 4 ? r->bytes * !(r->pattern.repeats >> lane & 1 && use->bytes)
                                     : r->bytes * !(use->words & own);
        use->sectors |= 1u << offset % LINE_BYTES / SECTOR_BYTES;
        use->words |= own, use->bytes += more, bytes += more;
    }
    shape->line_count = count;
    shape->slides = steps % LINE_BYTES == 0;
    shape->fewest_sectors = (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

/* The cache looks up a few lines at a time, and their words must lie in different banks. */
static void find_global_shape(struct shape *shape, const struct request *r, uint32_t together) {
    list_lines(shape, r);
    shape->fewest_passes = (r->bytes + 3) / 4;
    shape->passes = 0;
    for (uint32_t first = 0; first < shape->line_count; first += together) {
        uint32_t taken[LANES + 1], passes = 0; /* the banks with more than 0, 1, 2... words */
        for (uint32_t i = first; i < MIN(first + together, shape->line_count); i++) {
            uint32_t left = shape->lines[i].words;
            for (uint32_t pass = 0; pass < passes && left; pass++) {
                uint32_t clash = taken[pass] & left;
                taken[pass] |= left;
                left = clash;
            }
            if (left)
                taken[passes++] = left;
        }
        shape->passes += passes;
    }
    shape->passes = MAX(shape->passes, shape->fewest_passes);
}

/* The most lanes that meet in one bank, at one address or not. */
static uint32_t fullest_bank(const struct request *r) {
    uint8_t lanes[BANKS] = {0}, most = 0;
    EACH_LANE (lane, r->mask) {
        uint8_t *count = &lanes[offset_of(r, lane) / 4 % BANKS];
        ++*count;
        most = MAX(most, *count);
    }
    return most;
}

static void find_shared_shape(struct shape *shape, const struct request *r,
                              const struct site *site) {
    struct request merged = *r;
    if (site->bytes != r->bytes) {
        merged.bytes = site->bytes;
        merged.pattern.follows = 0;
    }
    shape->fewest_passes = fewest_passes(&merged);
    shape->passes = shape->fewest_passes + count_conflicts(&merged);
    /* The hardware counts the lanes that add 1 at one address; other atomics take turns. */
    if (r->reads && r->writes && !site->adds_one)
        shape->passes = MAX(shape->passes, fullest_bank(r));
}

/* Constant and local memory serve each address in a pass of its own. */
static void find_plain_shape(struct shape *shape, const struct request *r) {
    shape->fewest_passes = r->object.space == SPACE_LOCAL ? (r->bytes + 3) / 4 : 1;
    shape->passes = shape->fewest_passes * (count_lanes(r->mask) - count_repeats(r));
}

static bool is_constant(const struct request *r) {
    return r->object.space == SPACE_PARAM ||
           (r->object.allocation && r->object.allocation->origin == FROM_CONSTANT);
}

/* Where every lane is a whole number of lines from the first, the shape only slides along them. */
static void slide(struct shape *shape, uint32_t start, uint32_t bytes) {
    uint32_t words = (uint32_t)low_bits((bytes + 3) / 4) << start / 4;
    for (uint32_t i = 0; i < shape->line_count; i++)
        shape->lines[i].words = words, shape->lines[i].sectors = 1u << start / SECTOR_BYTES;
    shape->start = start;
}

static const struct shape *shape_of(struct near *n, const struct request *r,
                                    const struct site *site) {
    struct shape *shape = &n->shapes[site->slot];
    uint32_t start = r->first % (r->object.allocation ? LINE_BYTES : 4);
    if (shape->pattern_number == r->pattern_number && shape->start == start)
        return shape;
    if (shape->pattern_number == r->pattern_number && shape->slides) {
        slide(shape, start, r->bytes);
        return shape;
    }
    shape->pattern_number = r->pattern_number, shape->start = start, shape->slides = false;
    if (r->object.space == SPACE_SHARED)
        find_shared_shape(shape, r, site);
    else if (r->object.space == SPACE_LOCAL || is_constant(r))
        find_plain_shape(shape, r);
    else
        find_global_shape(shape, r, (uint32_t)n->f->l1_lines_per_pass);
    return shape;
}

static inline void send(struct near *n, struct touch touch, bool is_awaited) {
    touch.batch = n->batch;
    touch.starts_trip = is_awaited && !n->trip_has_missed;
    n->trip_has_missed |= is_awaited;
    n->touches.at[n->touches.count++] = touch;
}

/* Finds the line's record, and whether the caches have lost the line since it was last used. */
static struct cached_line *recall(struct near *n, struct touch *touch, uint32_t warp) {
    uint32_t trip = n->trips[warp];
    uint64_t line = touch->line, scrambled = (line >> TABLE_BITS) * 0x9e3779b1u;
    struct cached_line *known = &n->lines[(line + (line >> 7) + scrambled) % (1 << TABLE_BITS)];
    if (known->line != line || known->epoch != n->epoch) {
        *known = (struct cached_line){
            .line = line, .warp = warp, .epoch = n->epoch, .first = trip, .last = trip};
        n->new_lines[touch->kind]++, n->trip_lines[touch->kind]++;
        return known;
    }
    uint32_t age = trip > known->last ? trip - known->last : known->first - MIN(trip, known->first);
    if (!age)
        return known;
    n->trip_lines[touch->kind]++;
    known->first = MIN(known->first, trip), known->last = MAX(known->last, trip);
    /* Since then each resident warp has used one trip's lines, and new ones on its further trips.
     */
    double loaded = (double)(n->trip_lines[TOUCH_LOAD] + (age - 1) * n->new_lines[TOUCH_LOAD]);
    double stored = (double)(n->trip_lines[TOUCH_STORE] + (age - 1) * n->new_lines[TOUCH_STORE]);
    /* Neither cache drops exactly the oldest line, so a line's luck varies. */
    double room = (0.5 + (double)(line * 0x9e3779b1u >> 16 & 255) / 255) * (n->trips_made + 1);
    touch->evicted = n->crowd->warps * loaded > room * n->crowd->l1_lines;
    touch->long_gone =
        n->crowd->warps * n->crowd->multiprocessors * (loaded + stored) > room * n->crowd->l2_lines;
    return known;
}

/* Returns whether the warp must wait for the second cache. */
static bool load_or_store(struct near *n, const struct request *r, const struct shape *shape) {
    uint64_t base = (r->object.base + r->first) / LINE_BYTES;
    uint32_t warp = r->step->warp->number;
    uint32_t loaded = 0, missed = 0;
    bool waits = false, bypasses = r->step->in->flags & (F_STRONG | F_VOLATILE);
    for (const struct line_use *use = shape->lines; use < shape->lines + shape->line_count; use++) {
        uint32_t sectors = use->sectors;
        struct touch touch = {.line = base + (uint64_t)use->line,
                              .kind = r->writes ? TOUCH_STORE : TOUCH_LOAD,
                              .amount = MIN(use->bytes, LINE_BYTES)};
        struct cached_line *known = recall(n, &touch, warp);
        touch.evicted |= bypasses;
        touch.sectors = r->writes || touch.evicted ? sectors : sectors & ~known->sectors;
        if (r->reads) {
            /* What another warp fetches on the same trip has not arrived yet. */
            waits |= touch.sectors || (known->first == n->trips[warp] && known->warp != warp);
            known->sectors |= sectors;
            loaded += count_of(sectors), missed += count_of(touch.sectors);
        }
        if (touch.sectors)
            send(n, touch, r->reads);
    }
    n->outflow.sectors_loaded += loaded, n->outflow.sectors_missed += missed;
    if (r->writes || waits)
        *(r->writes ? &n->outflow.fewest_stored : &n->outflow.fewest_loaded) +=
            shape->fewest_sectors;
    return waits;
}

/* A sector takes a turn for each lane at its busiest address. */
static void update(struct near *n, const struct request *r, const struct shape *shape,
                   const struct site *site) {
    const struct inst *in = r->step->in;
    bool is_summed_first = site->is_uniform && !is_float(in->type) && in->combiner != BY_CAS &&
                           in->combiner != BY_EXCH;
    for (const struct line_use *use = shape->lines; use < shape->lines + shape->line_count; use++) {
        uint32_t line = r->first / LINE_BYTES + (uint32_t)use->line, sectors = use->sectors;
        uint8_t lanes[BANKS] = {0}, turns[SECTORS_PER_LINE] = {0};
        EACH_LANE (lane, shape->line_count < LANES && !is_summed_first ? r->mask : 0) {
            uint32_t word = offset_of(r, lane) / 4 % BANKS;
            if (offset_of(r, lane) / LINE_BYTES == line &&
                ++lanes[word] > turns[word / WORDS_PER_SECTOR])
                turns[word / WORDS_PER_SECTOR] = lanes[word];
        }
        struct touch seen = {.line = r->object.base / LINE_BYTES + line, .kind = TOUCH_STORE};
        struct cached_line *known = recall(n, &seen, r->step->warp->number);
        n->outflow.atomic_sectors += count_of(sectors & ~known->sectors);
        known->sectors |= sectors;
        uint32_t all = turns[0] + turns[1] + turns[2] + turns[3];
        send(n,
             (struct touch){.line = seen.line,
                            .sectors = sectors,
                            .kind = is_float(in->type) ? TOUCH_REAL_ATOMIC : TOUCH_ATOMIC,
                            .amount = MAX(all, count_of(sectors))},
             !(in->flags & F_UNUSED));
    }
}

static struct need global_need(struct near *n, const struct request *r, const struct shape *shape,
                               const struct site *site) {
    const struct figures *f = n->f;
    const struct allocation *a = r->object.allocation;
    bool is_atomic = r->reads && r->writes, misses = true;
    double latency = f->l2_latency;
    /* A load that may depend on a store before it sets out after that. */
    if (r->reads && n->has_stored && !(r->step->in->flags & F_READ_ONLY))
        near_trip_ends(n, r->step->warp->number);
    RESERVE(n->touches, n->touches.count + LANES);
    n->on_trip = true;
    n->has_stored |= !r->reads;
    if (a->residence == IN_PINNED ||
        (a->residence == IN_DEVICE && a->device != r->block->launch->device)) {
        double *bytes = a->residence == IN_PINNED ? &n->outflow.host_bytes : &n->outflow.peer_bytes;
        *bytes += SECTOR_BYTES * count_sectors(r);
        latency = f->download_ns * f->clock_ghz;
        misses = false;
    } else if (is_atomic) {
        update(n, r, shape, site);
    } else if (!load_or_store(n, r, shape)) {
        latency = f->l1_latency - 2 * f->plain_latency; /* as measured, it has an address's sum */
        misses = false;
    }
    struct price as_is = {(float)(shape->passes * f->pass_interval), (float)latency, misses};
    struct price mended = {(float)(shape->fewest_passes * f->pass_interval), as_is.latency, misses};
    if (is_atomic) /* in a copy of its block's own */
        mended = (struct price){(float)(2 * f->pass_interval), (float)f->shared_latency, false};
    return (struct need){0, is_atomic ? CAUSE_ATOMICS : CAUSE_UNCOALESCED, BOUND_L1, as_is, mended};
}

/* Shared memory has no atomics for reals or for 64 bits: lanes at one address try again in turn. */
static struct need shared_need(const struct figures *f, const struct request *r,
                               const struct shape *shape) {
    bool is_atomic = r->reads && r->writes;
    bool retries = is_atomic && (is_float(r->step->in->type) || r->bytes == 8);
    double each = retries     ? f->shared_retry_interval
                  : is_atomic ? f->shared_atomic_interval
                              : f->pass_interval;
    struct need need = {0,
                        is_atomic ? CAUSE_ATOMICS : CAUSE_BANK_CONFLICTS,
                        BOUND_L1,
                        {(float)(shape->passes * each), (float)f->shared_latency, false},
                        {(float)(shape->fewest_passes * each), (float)f->shared_latency, false}};
    if (!is_atomic) /* a conflict holds the unit for one pass, and its warp for two */
        need.as_is.latency += need.as_is.busy - need.mended.busy;
    if (retries) {
        need.as_is.latency = (float)(shape->passes * (f->shared_retry_latency - each));
        need.mended.latency = (float)f->shared_retry_latency;
    }
    return need;
}

/* Each word of a local array is a line, with the 32 lanes side by side. Stores go through to the
 * second cache, and loads follow them there where the resident warps' arrays do not fit the first.
 */
static struct need local_need(struct near *n, const struct request *r, const struct shape *shape) {
    const struct figures *f = n->f;
    double sectors =
        MIN(shape->passes * SECTORS_PER_LINE, shape->fewest_passes * count_lanes(r->mask));
    double missed = n->crowd->local_l1_misses;
    *(r->writes ? &n->outflow.local_stored : &n->outflow.local_loaded) +=
        r->writes ? sectors : missed * sectors;
    *(r->writes ? &n->outflow.local_stores : &n->outflow.local_loads) +=
        (r->writes ? 1 : missed) * shape->passes;
    uint32_t passes = MAX(shape->fewest_passes, shape->passes / (uint32_t)f->l1_lines_per_pass);
    double latency = missed * f->l2_latency + (1 - missed) * (f->l1_latency - 2 * f->plain_latency);
    return (struct need){0,
                         CAUSE_LOCAL_MEMORY,
                         BOUND_L1,
                         {(float)(passes * f->pass_interval), (float)latency, false},
                         {0, (float)f->plain_latency, false}};
}

struct need near_request(struct near *n, const struct request *r, const struct site *site) {
    const struct shape *shape = shape_of(n, r, site);
    if (r->object.space == SPACE_SHARED)
        return shared_need(n->f, r, shape);
    if (r->object.space == SPACE_LOCAL)
        return local_need(n, r, shape);
    if (!is_constant(r))
        return global_need(n, r, shape, site);
    struct price price = {site->is_uniform ? 0 : (float)(shape->passes * n->f->constant_interval),
                          (float)n->f->constant_latency, false};
    return (struct need){0, CAUSE_NONE, BOUND_CONTROL, price, price};
}
