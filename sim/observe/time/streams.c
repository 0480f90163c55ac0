#include "observe/time/streams.h"

/* Events belong to no engine, and pass on what they follow. */
enum engine { NO_ENGINE, KERNELS, UPLOADS, DOWNLOADS, ENGINES };

/* When all work up to a number is over, and when a host that waits for it wakes. */
struct ending {
    uint64_t number;
    double over[ENGINES], seen; /* the first as each kind of engine learns of it */
};

static struct ending ending_in(const endings *list, uint64_t number) {
    size_t low = 0, high = list ? list->count : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->at[middle].number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? list->at[low - 1] : (struct ending){0};
}

static struct ending later(struct ending a, struct ending b) {
    for (int i = 0; i < ENGINES; i++)
        a.over[i] = MAX(a.over[i], b.over[i]);
    a.number = MAX(a.number, b.number), a.seen = MAX(a.seen, b.seen);
    return a;
}

/* The device that holds an address, or -1 for the host. */
static int holder_of(const struct allocation *a) {
    return a && a->residence >= IN_MANAGED ? a->device : -1;
}

static enum engine engine_of(const struct sim *sim, const struct work *work) {
    if (work->kind != WORK_COPY)
        return work->kind == WORK_LAUNCH || work->kind == WORK_FILL ? KERNELS : NO_ENGINE;
    int to = holder_of(memory_near(&sim->memory, work->transfer.to));
    int from = holder_of(memory_near(&sim->memory, work->transfer.from));
    return to == from ? KERNELS : from < 0 ? UPLOADS : DOWNLOADS;
}

static struct ending ending_of(const struct streams *s, const struct map *clock) {
    struct ending last = {0};
    EACH_ENTRY (entry, clock) {
        const struct stream *stream = stream_of_entry(entry);
        const endings *list = stream == stream->takes_turns_with
                                  ? &s->devices[stream->device].blocking
                                  : (const endings *)map_get(&s->by_stream, (uintptr_t)stream);
        last = later(last, ending_in(list, entry->value));
    }
    return last;
}

static void append(endings *list, struct ending ending) {
    ending = list->count ? later(LAST(*list), ending) : ending;
    PUSH(*list, ending);
}

static struct span note(struct streams *s, const struct sim *sim, const struct work *work,
                        struct span span, double wake_ns) {
    const struct stream *stream = work->moment.stream;
    struct device_time *device = &s->devices[stream->device];
    struct ending ending = {.number = work->moment.number, .seen = span.end + 1e-9 * wake_ns};
    enum engine engine = engine_of(sim, work);
    for (enum engine other = NO_ENGINE; other < ENGINES; other++)
        ending.over[other] =
            span.end +
            (engine && other && other != engine ? 1e-9 * sim->card.figures.handoff_ns : 0);
    uint64_t *own = map_at(&s->by_stream, (uintptr_t)stream);
    if (!*own)
        *own = (uintptr_t)xcalloc(1, sizeof(endings));
    if (stream != stream->takes_turns_with)
        append((endings *)*own, ending);
    if (stream->takes_turns_with)
        append(&device->blocking, ending);
    device->all_seen = MAX(device->all_seen, ending.seen);
    return span;
}

static double earliest_for(const struct streams *s, const struct sim *sim,
                           const struct work *work) {
    double after = ending_of(s, work->clock).over[engine_of(sim, work)];
    return MAX(sim->host_seconds, after) + work->delay;
}

/* Starting work overlaps what others do; the rest is booked. */
static struct span book(struct pool *pool, const struct sim *sim, double earliest, double start_ns,
                        double seconds, double share) {
    struct span span =
        pool_book(pool, sim->host_seconds, earliest + 1e-9 * start_ns, seconds, share);
    span.start -= 1e-9 * start_ns;
    return span;
}

struct span streams_launch(struct streams *s, const struct sim *sim, const struct work *work,
                           double seconds, double share) {
    const struct figures *f = &sim->card.figures;
    struct pool *pool = &s->devices[work->moment.stream->device].multiprocessors;
    return note(s, sim, work,
                book(pool, sim, earliest_for(s, sim, work), f->launch_ns,
                     seconds - 1e-9 * f->launch_ns, share),
                f->wake_ns);
}

/* Each direction has an engine, and the two share the link. */
static struct span over_link(struct device_time *device, const struct sim *sim, double earliest,
                             bool uploads, double bytes, double rate) {
    const struct figures *f = &sim->card.figures;
    double start_ns = uploads ? f->upload_ns : f->download_ns, seconds = 1e-9 * bytes / rate;
    struct pool *engine = &device->engines[uploads && sim->card.copy_engines > 1];
    struct span span = pool_book(engine, sim->host_seconds, earliest, 1e-9 * start_ns + seconds, 1);
    double end =
        book(&device->link, sim, span.start, start_ns, seconds, MIN(rate / f->both_ways_rate, 1))
            .end;
    if (end > span.end)
        span.end = pool_book(engine, sim->host_seconds, span.end, end - span.end, 1).end;
    return span;
}

static struct span between_devices(struct streams *s, const struct sim *sim, double earliest,
                                   int from, int to, double bytes) {
    const struct figures *f = &sim->card.figures;
    bool are_peers = sim->devices[from].peers >> to & 1 || sim->devices[to].peers >> from & 1;
    if (are_peers && f->peer_rate > 0)
        return pool_book(&s->devices[from].engines[0], sim->host_seconds, earliest,
                         1e-9 * (f->upload_ns + bytes / f->peer_rate), 1);
    /* Without peer access it passes through the host's memory, a part at a time. */
    struct span out = over_link(&s->devices[from], sim, earliest, false, bytes, f->download_rate);
    double follows = out.start + (are_peers ? 0 : 1e-9 * (f->download_ns + f->copy_wake_ns));
    struct span in = over_link(&s->devices[to], sim, follows, true, bytes, f->upload_rate);
    return (struct span){out.start, MAX(out.end, in.end)};
}

static struct span transfer(struct streams *s, struct sim *sim, const struct work *work,
                            double earliest) {
    const struct figures *f = &sim->card.figures;
    const struct transfer *t = &work->transfer;
    bool copies = work->kind == WORK_COPY;
    const struct allocation *target = memory_near(&sim->memory, t->to);
    const struct allocation *source = copies ? memory_near(&sim->memory, t->from) : target;
    int to = holder_of(target), from = holder_of(source);
    double bytes = (double)t->width * (double)t->height * (double)t->depth;
    if (to < 0 && from < 0)
        return (struct span){earliest, earliest + 1e-9 * bytes / f->pageable_download_rate};
    if (to == from) {
        double ns =
            !copies ? bytes / (bytes < f->l2_kept_bytes ? f->l2_write_rate : f->dram_write_rate)
            : 2 * bytes < f->l2_kept_bytes ? bytes / f->l2_read_rate + bytes / f->l2_write_rate
                                           : 2 * bytes / f->dram_copy_rate;
        return book(&s->devices[to].multiprocessors, sim, earliest,
                    copies ? f->device_copy_ns : f->fill_ns, 1e-9 * ns, 1);
    }
    if (to >= 0 && from >= 0)
        return between_devices(s, sim, earliest, from, to, bytes);
    bool uploads = to >= 0, is_pageable = !(uploads ? source : target);
    double rate = uploads ? (is_pageable ? f->pageable_upload_rate : f->upload_rate)
                          : (is_pageable ? f->pageable_download_rate : f->download_rate);
    struct span span = over_link(&s->devices[MAX(to, from)], sim, earliest, uploads, bytes, rate);
    /* The host itself copies pageable memory into the driver's buffers, of which there are few. */
    const double staged_bytes = 64 << 10;
    if (is_pageable && bytes > staged_bytes)
        sim->host_seconds = span.end;
    return span;
}

/* The longer of its arithmetic and its traffic, each at the best rate that was measured. */
static struct span routine(struct streams *s, struct sim *sim, const struct work *work,
                           double earliest) {
    enum { SCHEDULERS = 4, FLOPS_PER_INTERVAL = 4096 };
    const struct figures *f = &sim->card.figures;
    const struct routine_call *call = &work->routine;
    double bytes = 0, interval = call->type == TY_F64 ? f->blas_double_interval
                                 : call->type == TY_F32
                                     ? f->blas_float_interval
                                     : f->blas_half_interval * type_bytes(call->type) / 2;
    for (const struct routine_array *a = call->arrays; a < call->arrays + MAX_ARRAYS; a++)
        bytes += (double)a->width * (double)a->height * (double)a->depth;
    double arithmetic = (double)call->flops / FLOPS_PER_INTERVAL * interval /
                        (SCHEDULERS * sim->card.multiprocessors * f->clock_ghz);
    double traffic = bytes / (bytes < f->l2_kept_bytes ? f->l2_read_rate : f->dram_copy_rate);
    return book(&s->devices[work->moment.stream->device].multiprocessors, sim, earliest, f->blas_ns,
                1e-9 * MAX(arithmetic, traffic), 1);
}

struct span streams_other(struct streams *s, struct sim *sim, const struct work *work) {
    const struct figures *f = &sim->card.figures;
    double earliest = earliest_for(s, sim, work);
    if (work->kind == WORK_COPY || work->kind == WORK_FILL)
        return note(s, sim, work, transfer(s, sim, work, earliest), f->copy_wake_ns);
    if (work->kind == WORK_ROUTINE)
        return note(s, sim, work, routine(s, sim, work, earliest), f->wake_ns);
    double ns = work->kind == WORK_EVENT  ? f->event_ns
                : work->kind == WORK_HOST ? 2 * f->wake_ns
                                          : 0;
    return note(s, sim, work, (struct span){earliest, earliest + 1e-9 * ns}, f->wake_ns);
}

double streams_seen(const struct streams *s, const struct map *clock, int device) {
    return clock ? ending_of(s, clock).seen : s->devices[device].all_seen;
}

void streams_free(struct streams *s) {
    EACH_ENTRY (entry, &s->by_stream) {
        RELEASE(*(endings *)entry->value);
        free((void *)entry->value);
    }
    map_free(&s->by_stream);
    for (struct device_time *d = s->devices; d < s->devices + MAX_GPUS; d++) {
        RELEASE(d->blocking);
        RELEASE(d->multiprocessors.stages);
        RELEASE(d->engines[0].stages);
        RELEASE(d->engines[1].stages);
        RELEASE(d->link.stages);
    }
}
