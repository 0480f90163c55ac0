#include "machine/memory.h"

#include "machine/chunk.h"
#include "machine/journal.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

/* Each allocation has whole slots of address space, which are reused only when all have had a turn.
 * So an overrun or a stale pointer still leads back to the allocation that it came from. */
enum { SLOT_BITS = 28, SLOT_LEAD = 1 << 26 };

struct memory memory_new(const struct host *host, uint64_t device_bytes) {
    size_t count = host->address_bytes >> SLOT_BITS;
    return (struct memory){.first_address = host->first_address,
                           .device_bytes = device_bytes,
                           .slots = xcalloc(count, sizeof(struct allocation *)),
                           .slot_count = count};
}

/* A freed allocation is remembered until the last of its slots is taken. */
static void take_slot(struct memory *m, size_t i, struct allocation *a) {
    struct allocation *old = m->slots[i];
    if ((i + 1 == m->slot_count || m->slots[i + 1] != old) && (!i || m->slots[i - 1] != old))
        free(old);
    m->slots[i] = a;
}

void memory_end(struct memory *m) {
    for (size_t i = 0; i < m->slots_used; i++)
        take_slot(m, i, NULL);
    EACH (a, m->unregistered)
        free(*a);
    free(m->slots);
    RELEASE(m->registered);
    RELEASE(m->unregistered);
}

static bool find_slots(struct memory *m, size_t count, size_t *first) {
    size_t run = 0;
    for (size_t tried = 0; tried < m->slot_count + count && run < count; tried++) {
        if (m->next_slot == m->slot_count)
            m->next_slot = run = 0;
        run = !m->slots[m->next_slot] || m->slots[m->next_slot]->freed ? run + 1 : 0;
        m->next_slot++;
    }
    *first = m->next_slot - count;
    m->slots_used = MAX(m->slots_used, m->next_slot);
    return run == count;
}

static uint8_t *map_twice(uint64_t address, uint64_t bytes) {
    void *view = mmap((void *)address, bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (view == MAP_FAILED)
        return NULL;
    void *alias = mremap(view, 0, bytes, MREMAP_MAYMOVE);
    return alias == MAP_FAILED ? view : alias; /* some sandboxes refuse; then nothing is guarded */
}

struct allocation *memory_allocate(struct memory *m, enum residence residence, enum origin origin,
                                   int device, uint64_t bytes, struct place place) {
    bool on_device = residence == IN_DEVICE;
    size_t count = ((bytes + 2 * SLOT_LEAD) >> SLOT_BITS) + 1, first;
    if (bytes > MAX_ALLOCATION_BYTES || (on_device && m->used[device] + bytes > m->device_bytes) ||
        !find_slots(m, count, &first))
        return NULL;
    uint64_t base = m->first_address + (first << SLOT_BITS) + SLOT_LEAD;
    uint64_t room = round_up(MAX(bytes, 1), CHUNK_BYTES);
    uint8_t *data = on_device ? calloc(room, 1) : map_twice(base, room);
    if (!data)
        return NULL;
    struct allocation *a = xcalloc(1, sizeof *a);
    *a = (struct allocation){.base = base,
                             .bytes = bytes,
                             .data = data,
                             .residence = residence,
                             .origin = origin,
                             .device = device,
                             .number = ++m->allocations_made,
                             .made_at = place};
    m->used[device] += on_device ? bytes : 0;
    for (size_t i = first; i < first + count; i++)
        take_slot(m, i, a);
    return a;
}

struct allocation *memory_register(struct memory *m, void *host, uint64_t bytes, int device,
                                   struct place place) {
    struct allocation *a = xcalloc(1, sizeof *a);
    *a = (struct allocation){.base = (uintptr_t)host,
                             .bytes = bytes,
                             .data = host,
                             .residence = IN_PINNED,
                             .origin = FROM_REGISTER,
                             .device = device,
                             .number = ++m->allocations_made,
                             .made_at = place};
    PUSH(m->registered, a);
    return a;
}

void memory_free(struct memory *m, struct allocation *a, struct place place) {
    uint64_t room = round_up(MAX(a->bytes, 1), CHUNK_BYTES);
    if (a->origin == FROM_REGISTER) {
        EACH (entry, m->registered)
            if (*entry == a)
                *entry = m->registered.at[--m->registered.count];
        PUSH(m->unregistered, a);
    } else if (a->residence == IN_DEVICE) {
        m->used[a->device] -= a->bytes;
        free(a->data);
    } else {
        munmap(a->data, room);
        munmap((void *)a->base, room);
    }
    for (size_t i = 0; i < MAX_LISTENERS; i++) {
        free(a->notes[i]);
        a->notes[i] = NULL;
    }
    free(a->pages);
    a->data = NULL, a->pages = NULL;
    a->freed = true;
    a->freed_at = place;
}

bool memory_is_device_range(const struct memory *m, uint64_t address) {
    return (address - m->first_address) >> SLOT_BITS < m->slot_count;
}

struct allocation *memory_near(const struct memory *m, uint64_t address) {
    if (memory_is_device_range(m, address))
        return m->slots[(address - m->first_address) >> SLOT_BITS];
    EACH (entry, m->registered)
        if (memory_holds(*entry, address, 1))
            return *entry;
    return NULL;
}

struct allocation *memory_next(const struct memory *m, size_t *cursor) {
    while (*cursor < m->slots_used) {
        size_t i = (*cursor)++;
        if (m->slots[i] && !m->slots[i]->freed && (!i || m->slots[i - 1] != m->slots[i]))
            return m->slots[i];
    }
    return NULL;
}

struct description memory_describe(const struct allocation *a) {
    struct description d;
    if (a->name)
        snprintf(d.text, sizeof d.text, "the %" PRIu64 "-byte variable '%.80s'", a->bytes, a->name);
    else
        snprintf(d.text, sizeof d.text, "a %s allocation of %" PRIu64 " bytes",
                 residence_name(a->residence), a->bytes);
    return d;
}

void memory_relate(struct finding *f, const struct allocation *a) {
    finding_relate(f, a->made_at, "allocated here");
    if (a->freed)
        finding_relate(f, a->freed_at, "freed here");
}
