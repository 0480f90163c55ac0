#include "observe/time/pool.h"

#include <math.h>

/* It lasts until the next one's start; the last, which is idle, for ever. */
struct stage {
    double start, used;
};

/* The index of the stage that `time` lies in. */
static size_t stage_at(const struct pool *pool, double time) {
    size_t low = 0, high = pool->stages.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(pool->stages.at[middle].start <= time ? &low : &high) = middle;
    }
    return low;
}

/* Makes a stage start at `time`, and returns its index. */
static size_t split_at(struct pool *pool, double time) {
    size_t i = stage_at(pool, time);
    if (pool->stages.at[i].start >= time)
        return i;
    PUSH(pool->stages, (struct stage){0});
    struct stage *at = pool->stages.at + i;
    memmove(at + 1, at, (pool->stages.count - 1 - i) * sizeof *at);
    at[1].start = time;
    return i + 1;
}

static void forget_before(struct pool *pool, double past) {
    size_t over = stage_at(pool, past);
    if (2 * over > pool->stages.count) {
        pool->stages.count -= over;
        memmove(pool->stages.at, pool->stages.at + over, pool->stages.count * sizeof(struct stage));
    }
}

struct span pool_book(struct pool *pool, double past, double earliest, double seconds,
                      double share) {
    const double crumb = 0.02; /* less than this of what it wants is of no use to work */
    if (!pool->stages.count)
        PUSH(pool->stages, (struct stage){0});
    forget_before(pool, past);
    struct span span = {INFINITY, earliest};
    for (size_t i = split_at(pool, earliest); seconds > 0; i++) {
        double start = pool->stages.at[i].start,
               pace = MIN((1 - pool->stages.at[i].used) / share, 1);
        double end = i + 1 < pool->stages.count ? pool->stages.at[i + 1].start : INFINITY;
        if (pace < crumb)
            continue;
        span = (struct span){MIN(span.start, start), MIN(start + seconds / pace, end)};
        seconds = span.end < end ? 0 : seconds - pace * (end - start);
        split_at(pool, span.end);
        pool->stages.at[i].used += span.end > start ? pace * share : 0;
    }
    return (struct span){MIN(span.start, span.end), span.end};
}
