#include "front/process/host_blocks.h"

#include "front/process/interpose.h"

#include <link.h>
#include <pthread.h>
#include <search.h>

/* Code that calls malloc. The blocks of the first two are noted. */
static struct host_block program, operator_new, simulator;
static void *tree;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool has_mutex; /* the tree's own nodes come from malloc */

static bool holds(struct host_block block, uintptr_t address) {
    return address - block.start < block.bytes;
}

static int compare(const void *first, const void *second) {
    const struct host_block *a = first, *b = second;
    return (a->start >= b->start + b->bytes) - (b->start >= a->start + a->bytes);
}

static void lock(void) {
    pthread_mutex_lock(&mutex);
    has_mutex = true;
}

static void unlock(void) {
    has_mutex = false;
    pthread_mutex_unlock(&mutex);
}

static int find_callers(struct dl_phdr_info *info, size_t size, void *seen) {
    (void)size;
    bool is_program = !(*(int *)seen)++;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &info->dlpi_phdr[i];
        struct host_block code = {info->dlpi_addr + part->p_vaddr, part->p_memsz};
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_X))
            continue;
        if (is_program)
            program = code;
        else if (holds(code, (uintptr_t)find_callers))
            simulator = code;
        else if (strstr(info->dlpi_name, "/libstdc++."))
            operator_new = code;
    }
    return 0;
}

void host_blocks_watch(void) {
    pthread_atfork(lock, unlock, unlock);
    dl_iterate_phdr(find_callers, &(int){0});
}

struct host_block host_block_at(uintptr_t address) {
    lock();
    struct host_block **found = tfind(&(struct host_block){address, 1}, &tree, compare);
    struct host_block block = found ? **found : (struct host_block){0};
    unlock();
    return block;
}

/* AddressSanitizer must have these functions to itself. */
#ifndef __SANITIZE_ADDRESS__
#define CALLER ((uintptr_t)__builtin_return_address(0))

static void *noted(void *start, size_t bytes, uintptr_t caller) {
    if (!start || !bytes || has_mutex || !(holds(program, caller) || holds(operator_new, caller)))
        return start;
    lock();
    struct host_block *block = malloc(sizeof *block);
    if (block) {
        *block = (struct host_block){(uintptr_t)start, bytes};
        struct host_block **node = tsearch(block, &tree, compare);
        if (!node || *node != block)
            free(block);
    }
    unlock();
    return start;
}

static void forget(const void *start, uintptr_t caller) {
    if (!start || !program.start || has_mutex || holds(simulator, caller))
        return;
    lock();
    struct host_block **found = tfind(&(struct host_block){(uintptr_t)start, 1}, &tree, compare);
    if (found) {
        struct host_block *block = *found;
        tdelete(block, &tree, compare);
        free(block);
    }
    unlock();
}

INTERPOSE(void, free, void *start) {
    forget(start, CALLER);
    ORIGINAL(free)(start);
}

/* dlsym may call free, so that must have been looked up before there is anything to free. */
INTERPOSE(void *, malloc, size_t bytes) {
    interposed_free(NULL);
    return noted(ORIGINAL(malloc)(bytes), bytes, CALLER);
}

/* Before glibc 2.34, dlsym asks for memory here, and copes without. */
INTERPOSE(void *, calloc, size_t count, size_t size) {
    static _Thread_local volatile bool is_inside;
    if (is_inside)
        return NULL;
    is_inside = true;
    void *start = ORIGINAL(calloc)(count, size);
    is_inside = false;
    return noted(start, count * size, CALLER);
}

INTERPOSE(void *, realloc, void *old, size_t bytes) {
    forget(old, CALLER);
    return noted(ORIGINAL(realloc)(old, bytes), bytes, CALLER);
}

INTERPOSE(void *, aligned_alloc, size_t alignment, size_t bytes) {
    return noted(ORIGINAL(aligned_alloc)(alignment, bytes), bytes, CALLER);
}

INTERPOSE(int, posix_memalign, void **start, size_t alignment, size_t bytes) {
    int error = ORIGINAL(posix_memalign)(start, alignment, bytes);
    noted(error ? NULL : *start, bytes, CALLER);
    return error;
}
#endif
