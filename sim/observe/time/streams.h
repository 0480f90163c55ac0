/* When each piece of work starts and ends: after its call, after what it must follow, and when the
 * multiprocessors or a copy engine have room. */
#ifndef WARPSIM_OBSERVE_TIME_STREAMS_H
#define WARPSIM_OBSERVE_TIME_STREAMS_H

#include "machine/work.h"
#include "observe/time/pool.h"

typedef VEC(struct ending) endings;

struct streams {
    struct map by_stream; /* to their endings */
    struct device_time {
        endings blocking; /* of all its streams that take turns with the default one */
        double all_seen;
        struct pool multiprocessors, engines[2], link;
    } devices[MAX_GPUS];
};

/* `share` is how much of the card the kernel takes while it runs. */
struct span streams_launch(struct streams *s, const struct sim *sim, const struct work *work,
                           double seconds, double share);
/* Any other work. A copy of pageable memory holds up the host. */
struct span streams_other(struct streams *s, struct sim *sim, const struct work *work);
/* When the host learns that a clock's work or, with NULL, a device's is over. */
double streams_seen(const struct streams *s, const struct map *clock, int device);
void streams_free(struct streams *s);

#endif
