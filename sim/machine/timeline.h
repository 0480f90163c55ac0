/* Streams, and what is known to have finished before what.
 *
 * Work runs in one of the orders that a GPU may choose. Clocks say which other orders it could have
 * chosen. Each piece of work gets the next number, and a clock maps a stream to the last of its
 * numbers that must have finished.
 */
#ifndef WARPSIM_MACHINE_TIMELINE_H
#define WARPSIM_MACHINE_TIMELINE_H

#include "base/util.h"
#include "include/libwarpsim/settings.h"

struct stream {
    uint32_t id; /* as reported: 0 for a device's default stream */
    int device, priority;
    /* The default stream of its device, if it takes turns with that one or is that one. */
    struct stream *takes_turns_with;
    bool listed; /* among the other streams, which a wait for the device must visit */
    struct map clock;
    uint64_t host_saw;          /* the last of its numbers that the host has waited for */
    uint64_t last_work;         /* the last of them that takes time on a GPU */
    struct guard_queue *guards; /* see guard.c */
    struct capture *capture;    /* a front's own, while it records the stream's work */
};

struct moment {
    struct stream *stream;
    uint64_t number;
};

struct timeline {
    struct stream defaults[MAX_GPUS];
    struct map inboxes[MAX_GPUS];
    VEC(struct stream *) streams;   /* clocks name them, so they last as long as the timeline */
    VEC(struct stream *) unblocked; /* that have run since the host last waited for a device */
    uint64_t last_number;
};

void timeline_start(struct timeline *timeline);
void timeline_end(struct timeline *timeline);
struct stream *timeline_new_stream(struct timeline *timeline, int device, uint32_t id,
                                   bool blocking);
/* Gives the stream's next piece of work its number. */
struct moment timeline_advance(struct timeline *timeline, struct stream *stream);
/* All later work in the stream follows what the clock names. */
void timeline_wait(struct timeline *timeline, struct stream *stream, const struct map *clock);
void timeline_host_waits_for_device(struct timeline *timeline, int device);

/* Whether the clock names work that takes time, and that the host has not waited for. */
bool timeline_is_busy(struct timeline *timeline, const struct map *clock);

void clock_merge(struct map *into, const struct map *from);
/* Whether the clock says that `moment` is over. */
bool clock_covers(const struct map *clock, struct moment moment);
void host_waits_for(const struct map *clock);
bool host_saw(struct moment moment);

static inline struct stream *stream_of_entry(const struct map_entry *entry) {
    return (struct stream *)entry_key(entry);
}

#endif
