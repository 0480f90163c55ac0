#include "machine/guard.h"

#include <sys/mman.h>
#include <unistd.h>

struct guarded_page {
    uint32_t users[2]; /* readers and writers in flight */
};

struct guard {
    struct allocation *allocation;
    uint32_t first_page, end_page;
    uint64_t until;
    bool writes;
};

struct guard_queue {
    struct stream *stream;
    VEC(struct guard) guards;
    size_t lifted;
    bool listed;
};

uint64_t page_bytes(void) {
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static int protection(struct guarded_page page) {
    return page.users[true] ? PROT_NONE : page.users[false] ? PROT_READ : PROT_READ | PROT_WRITE;
}

static void protect(const struct allocation *a, uint64_t page, uint64_t end_page) {
    for (uint64_t next = page; page < end_page; page = next) {
        while (next < end_page && protection(a->pages[next]) == protection(a->pages[page]))
            next++;
        mprotect((void *)(a->base + page * page_bytes()), (next - page) * page_bytes(),
                 protection(a->pages[page]));
    }
}

static void count_guard(const struct guard *guard, int change) {
    struct allocation *a = guard->allocation;
    if (a->freed)
        return;
    for (uint32_t page = guard->first_page; page < guard->end_page; page++)
        a->pages[page].users[guard->writes] += (uint32_t)change;
    protect(a, guard->first_page, guard->end_page);
}

void guard_add(struct guards *all, struct allocation *a, uint64_t start, uint64_t end, bool writes,
               struct moment until) {
    if (a->residence == IN_DEVICE || (uintptr_t)a->data == a->base || start == end)
        return;
    if (!a->pages)
        a->pages = xcalloc(a->bytes / page_bytes() + 1, sizeof *a->pages);
    struct stream *stream = until.stream;
    if (!stream->guards) {
        stream->guards = xcalloc(1, sizeof *stream->guards);
        stream->guards->stream = stream;
        PUSH(all->queues, stream->guards);
    }
    struct guard_queue *queue = stream->guards;
    if (!queue->listed)
        PUSH(all->busy_queues, queue);
    queue->listed = true;
    PUSH(queue->guards,
         (struct guard){a, (uint32_t)(start / page_bytes()),
                        (uint32_t)((end - 1) / page_bytes() + 1), until.number, writes});
    count_guard(&LAST(queue->guards), 1);
}

static void lift_finished(struct guard_queue *queue) {
    while (queue->lifted < queue->guards.count &&
           host_saw((struct moment){queue->stream, queue->guards.at[queue->lifted].until}))
        count_guard(&queue->guards.at[queue->lifted++], -1);
    if (queue->lifted == queue->guards.count)
        queue->lifted = queue->guards.count = 0;
}

void guards_lift(struct guards *all, const struct timeline *timeline, const struct map *clock) {
    uint64_t defaults = 0;
    for (int device = 0; device < MAX_GPUS; device++)
        defaults += timeline->defaults[device].host_saw;
    if (clock &&
        defaults == all->defaults_seen) { /* then only the clock's own streams have moved */
        EACH_ENTRY (entry, clock)
            if (stream_of_entry(entry)->guards)
                lift_finished(stream_of_entry(entry)->guards);
        return;
    }
    all->defaults_seen = defaults;
    size_t kept = 0;
    EACH (queue, all->busy_queues) {
        lift_finished(*queue);
        (*queue)->listed = (*queue)->guards.count;
        if ((*queue)->listed)
            all->busy_queues.at[kept++] = *queue;
    }
    all->busy_queues.count = kept;
}

void guards_end(struct guards *all) {
    EACH (queue, all->queues) {
        RELEASE((*queue)->guards);
        free(*queue);
    }
    RELEASE(all->queues);
    RELEASE(all->busy_queues);
}

void guard_open(uint64_t address) {
    mprotect((void *)(address - address % page_bytes()), page_bytes(), PROT_READ | PROT_WRITE);
}

void guard_close(const struct memory *memory, uint64_t address) {
    const struct allocation *a = memory_near(memory, address);
    if (a && a->pages)
        protect(a, (address - a->base) / page_bytes(), (address - a->base) / page_bytes() + 1);
}
