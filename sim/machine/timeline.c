/* The default stream waits for every blocking stream. Merging all their clocks would cost time in
 * the square of their number, so its own entry in a clock stands for all of them. What they in turn
 * waited for through events is kept in an inbox until the default stream next runs. */
#include "machine/timeline.h"

void timeline_start(struct timeline *t) {
    for (int device = 0; device < MAX_GPUS; device++)
        t->defaults[device] =
            (struct stream){.device = device, .takes_turns_with = &t->defaults[device]};
}

void timeline_end(struct timeline *t) {
    for (int device = 0; device < MAX_GPUS; device++) {
        map_free(&t->defaults[device].clock);
        map_free(&t->inboxes[device]);
    }
    EACH (stream, t->streams) {
        map_free(&(*stream)->clock);
        free(*stream);
    }
    RELEASE(t->streams);
    RELEASE(t->unblocked);
}

struct stream *timeline_new_stream(struct timeline *t, int device, uint32_t id, bool blocking) {
    struct stream *stream = xcalloc(1, sizeof *stream);
    PUSH(t->streams, stream);
    *stream = (struct stream){
        .id = id, .device = device, .takes_turns_with = blocking ? &t->defaults[device] : NULL};
    return stream;
}

void clock_merge(struct map *into, const struct map *from) {
    if (into == from)
        return;
    EACH_ENTRY (entry, from) {
        if (host_saw((struct moment){stream_of_entry(entry), entry->value}))
            continue;
        uint64_t *number = map_at(into, (uintptr_t)stream_of_entry(entry));
        *number = MAX(*number, entry->value);
    }
}

struct moment timeline_advance(struct timeline *t, struct stream *stream) {
    if (stream == stream->takes_turns_with) {
        clock_merge(&stream->clock, &t->inboxes[stream->device]);
        map_clear(&t->inboxes[stream->device]);
    } else if (stream->takes_turns_with) {
        clock_merge(&stream->clock, &stream->takes_turns_with->clock);
    } else if (!stream->listed) {
        stream->listed = true;
        PUSH(t->unblocked, stream);
    }
    *map_at(&stream->clock, (uintptr_t)stream) = ++t->last_number;
    return (struct moment){stream, t->last_number};
}

void timeline_wait(struct timeline *t, struct stream *stream, const struct map *clock) {
    timeline_advance(t, stream);
    clock_merge(&stream->clock, clock);
    if (stream->takes_turns_with)
        clock_merge(&t->inboxes[stream->device], clock);
}

void host_waits_for(const struct map *clock) {
    EACH_ENTRY (entry, clock)
        stream_of_entry(entry)->host_saw = MAX(stream_of_entry(entry)->host_saw, entry->value);
}

void timeline_host_waits_for_device(struct timeline *t, int device) {
    timeline_advance(t, &t->defaults[device]);
    host_waits_for(&t->defaults[device].clock);
    size_t kept = 0;
    EACH (stream, t->unblocked) {
        if ((*stream)->device == device) {
            host_waits_for(&(*stream)->clock);
            (*stream)->listed = false;
        } else {
            t->unblocked.at[kept++] = *stream;
        }
    }
    t->unblocked.count = kept;
}

bool host_saw(struct moment m) {
    const struct stream *usual = m.stream->takes_turns_with;
    return m.number <= m.stream->host_saw || (usual && m.number <= usual->host_saw);
}

/* The last of a stream's numbers that the clock says is over. */
static uint64_t covered(const struct map *clock, const struct stream *stream) {
    const struct stream *usual = stream->takes_turns_with;
    uint64_t own = map_get(clock, (uintptr_t)stream);
    return usual ? MAX(own, map_get(clock, (uintptr_t)usual)) : own;
}

bool clock_covers(const struct map *clock, struct moment m) {
    return m.number <= covered(clock, m.stream);
}

static bool is_busy(struct stream *stream, const struct map *clock) {
    return !host_saw((struct moment){stream, MIN(stream->last_work, covered(clock, stream))});
}

bool timeline_is_busy(struct timeline *t, const struct map *clock) {
    bool busy = false;
    for (int device = 0; device < MAX_GPUS; device++)
        busy |= is_busy(&t->defaults[device], clock);
    EACH (stream, t->streams)
        busy |= is_busy(*stream, clock);
    return busy;
}
