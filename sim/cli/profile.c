/* --profile: each kernel's modelled time, what binds it, and what would help. */
#include "cli/advice.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <stdarg.h>

enum { LINES_SHOWN = 3 };

/* The launches of one kernel in one shape. The longest speaks for what cannot be summed. */
struct group {
    const struct logged_launch *longest;
    uint64_t launches;
    bool sampled;
    struct counts counts;
    struct profile_record sum;
};

static void add_launch(struct group *g, const struct logged_launch *launch) {
    const struct launch_record *r = &launch->record;
    const struct profile_record *p = launch->profile;
    if (r->time.seconds > g->longest->record.time.seconds)
        g->longest = launch;
    g->launches++;
    g->sampled |= r->blocks_run < (uint64_t)r->grid[0] * r->grid[1] * r->grid[2];
    counts_add(&g->counts, &r->counts);
    for (int i = 0; i < BOUND_COUNT; i++)
        g->sum.busy_seconds[i] += p->busy_seconds[i];
    for (int i = 0; i < CAUSE_COUNT; i++)
        g->sum.seconds_without[i] += p->seconds_without[i];
    g->sum.l1_sectors += p->l1_sectors, g->sum.l1_hits += p->l1_hits;
    g->sum.l2_sectors += p->l2_sectors, g->sum.l2_hits += p->l2_hits;
    g->sum.dram_bytes += p->dram_bytes;
}

PRINTF_LIKE(2, 3) static void row(const char *label, const char *format, ...) {
    char text[600], padded[32];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    snprintf(padded, sizeof padded, "%-12s", label);
    print_wrapped(padded, text);
}

static struct short_name duration(double seconds) {
    struct short_name name;
    int unit = seconds >= 1 ? 0 : seconds >= 1e-3 ? 1 : 2;
    snprintf(name.text, sizeof name.text, "%.4g %s", seconds * (double[]){1, 1e3, 1e6}[unit],
             (const char *[]){"s", "ms", "us"}[unit]);
    return name;
}

static struct short_name shape(const uint32_t size[3]) {
    struct short_name name;
    snprintf(name.text, sizeof name.text,
             size[2] > 1   ? "%ux%ux%u"
             : size[1] > 1 ? "%ux%u"
                           : "%u",
             size[0], size[1], size[2]);
    return name;
}

static double percent(double part, double whole) {
    return whole > 0 ? MIN(100 * part / whole, 100) : 0;
}

static void print_limits(const struct group *g) {
    const double *busy = g->sum.busy_seconds, seconds = g->sum.seconds_without[CAUSE_NONE];
    enum bound bound = g->longest->record.time.bound;
    if (*bound_nsight_name(bound))
        row("bound by", "%s (%s %.0f%%)", bound_text(bound), bound_nsight_name(bound),
            percent(busy[bound], seconds));
    else
        row("bound by", "%s", bound_text(bound));
    double compute = 0;
    for (int i = 0; i < BOUND_L1; i++)
        compute = MAX(compute, busy[i]);
    row("throughput", "Compute (SM) %.0f%%, L1/TEX %.0f%%, L2 %.0f%%, DRAM %.0f%%",
        percent(compute, seconds), percent(busy[BOUND_L1], seconds),
        percent(busy[BOUND_L2], seconds), percent(busy[BOUND_DRAM], seconds));
}

static void print_occupancy(const struct group *g) {
    static const char *const caps[] = {[CAP_THREADS] = "the number of warps",
                                       [CAP_BLOCKS] = "the number of blocks",
                                       [CAP_REGISTERS] = "registers",
                                       [CAP_SHARED] = "shared memory"};
    const struct launch_record *r = &g->longest->record;
    row("occupancy", "theoretical %.0f%%, capped by %s; achieved %.0f%%", 100 * r->time.occupancy,
        caps[r->time.cap], 100 * g->longest->profile->achieved_occupancy);
    row("", "%u registers a thread, %u bytes shared, %.3g waves per SM", r->time.registers,
        r->shared_bytes, g->longest->profile->waves);
}

static void print_memory(const struct group *g) {
    const struct counts *c = &g->counts;
    if (g->sum.l1_sectors > 0 || g->sum.l2_sectors > 0)
        row("caches", "L1/TEX hit rate %.0f%%, L2 hit rate %.0f%%; %.1f sectors a request",
            percent(g->sum.l1_hits, g->sum.l1_sectors), percent(g->sum.l2_hits, g->sum.l2_sectors),
            (double)(c->ld_sectors + c->st_sectors) /
                (double)MAX(c->ld_requests + c->st_requests, 1));
    if (c->shared_requests)
        row("shared", "%" PRIu64 " requests, %" PRIu64 " bank conflicts",
            c->shared_requests / g->launches, c->bank_conflicts / g->launches);
    if (c->atomics)
        row("atomics", "%" PRIu64 " global, %" PRIu64 " shared; %.0f%% meet another of their warp",
            c->global_atomics / g->launches, c->shared_atomics / g->launches,
            percent((double)c->atomic_conflicts, (double)c->atomics));
}

static void print_roofline(const struct card *card, const struct group *g) {
    double seconds = g->sum.seconds_without[CAUSE_NONE], flops = (double)g->counts.flops;
    double bytes = g->sum.dram_bytes, rate = peak_bytes_per_second(card),
           peak = peak_flops_per_second(card);
    if (flops <= 0)
        row("roofline", "no FLOP; %.4g GB/s of DRAM's %.4g", 1e-9 * bytes / seconds, 1e-9 * rate);
    else if (flops / peak > bytes / rate)
        row("roofline", "%.0f GFLOP/s, %.0f%% of the single-precision roof", 1e-9 * flops / seconds,
            percent(flops / peak, seconds));
    else
        row("roofline", "%.0f GFLOP/s at %.3g FLOP/byte, %.0f%% of the memory roof",
            1e-9 * flops / seconds, flops / bytes, percent(bytes / rate, seconds));
}

static void print_lines(struct log *log, const struct profile_record *p) {
    for (const struct costly_line *line = p->lines; line < p->lines + LINES_SHOWN; line++) {
        char note[64];
        snprintf(note, sizeof note, "%.0f%% of what binds it", 100 * line->share);
        if (line->share >= 0.05 && line->place.line)
            print_source(source_of(log, line->place), note);
    }
}

static void print_advice(struct log *log, const struct group *g) {
    struct advice_list list =
        advice_for(&g->sum, 1e-9 * log->card->figures.launch_call_ns * (double)g->launches);
    for (int i = 0; i < list.count; i++) {
        const struct advice *a = &list.at[i];
        struct source at = source_of(log, g->longest->profile->cause_at[a->cause]);
        char label[16], where[32] = "";
        snprintf(label, sizeof label, "advice %d", i + 1);
        if (at.line)
            snprintf(where, sizeof where, " on line %u", at.line);
        row(label, "%s%s: %.1f times as fast without it. %s", cause_name(a->cause), where, a->gain,
            advice_text(a->cause));
    }
    if (!list.count)
        row("advice", "none of the usual causes of slowness costs much here");
}

static void print_group(struct log *log, const struct group *g) {
    const struct launch_record *r = &g->longest->record;
    char *name = kernel_name(log_text(log, r->kernel));
    fprintf(stderr, "\n%.50s<<<%s, %s>>>\n", name, shape(r->grid).text, shape(r->block).text);
    free(name);
    const char *how = g->sampled ? "modelled from a sample of its blocks" : "modelled";
    struct short_name each = duration(g->sum.seconds_without[CAUSE_NONE] / (double)g->launches);
    if (g->launches > 1)
        row("duration", "%s, %s: the mean of %" PRIu64 " launches", each.text, how, g->launches);
    else
        row("duration", "%s, %s", each.text, how);
    print_limits(g);
    print_occupancy(g);
    print_memory(g);
    print_roofline(log->card, g);
    print_lines(log, g->longest->profile);
    print_advice(log, g);
}

static int by_time(const void *a, const void *b) {
    const struct group *x = a, *y = b;
    double more = y->sum.seconds_without[CAUSE_NONE] - x->sum.seconds_without[CAUSE_NONE];
    return more != 0 ? (more > 0) - (more < 0)
                     : (x->longest > y->longest) - (x->longest < y->longest);
}

void print_modelled(const struct log *log) {
    fprintf(stderr, "warpsim: times are modelled for %s%s\n", log->card->name,
            log->card->measured ? "" : " (not checked on a card)");
}

void print_profile(struct log *log) {
    enum { GROUPS_SHOWN = 20 };
    VEC(struct group) groups = {0};
    struct map known = {0};
    EACH (launch, log->launches) {
        const struct launch_record *r = &launch->record;
        uint64_t key = hash_bytes(r->grid, sizeof r->grid) * 31 +
                       hash_bytes(r->block, sizeof r->block) + r->kernel +
                       ((uint64_t)r->shared_bytes << 32);
        if (launch->profile)
            add_launch(KEYED(groups, &known, key, (struct group){.longest = launch}), launch);
    }
    print_modelled(log);
    if (groups.count)
        qsort(groups.at, groups.count, sizeof *groups.at, by_time);
    else
        fputs("No kernel was launched.\n", stderr);
    for (size_t i = 0; i < MIN(groups.count, GROUPS_SHOWN); i++)
        print_group(log, &groups.at[i]);
    if (groups.count > GROUPS_SHOWN)
        fprintf(stderr, "\n%zu more kernels or shapes took less time; --report has them all.\n",
                groups.count - GROUPS_SHOWN);
    RELEASE(groups);
    map_free(&known);
}
