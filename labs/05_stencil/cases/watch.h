// The checks call a second copy of host.c. It is compiled with -fsanitize=thread, so that it
// reports each load and store, and watched.txt reroutes its calls of OpenMP and OpenCL. We listen
// in place of ThreadSanitizer, which does not understand gcc's OpenMP runtime and cannot say who
// did the work. Nothing here depends on how fast the machine is.
#ifndef LAB05_WATCH_H
#define LAB05_WATCH_H

#include "../stencil.h"

__typeof__(sweep_rows) watched_sweep_rows;
__typeof__(compare) watched_compare;
__typeof__(launch) watched_launch;
__typeof__(swap_halos) watched_swap_halos;
__typeof__(run_steps) watched_run_steps;
__typeof__(balance) watched_balance;

// ---- where.c

// In a function that host.c calls: the place of the call.
#define CALLER __builtin_return_address(0)

// The line of host.c that such a place belongs to, or 0.
int line_of(const void *place);

__attribute__((noreturn, format(printf, 3, 4))) void fault_at(const void *place, const char *kind,
                                                              const char *format, ...);

// ---- watch_memory.c

// Zeroed memory with wide margins, any access to which is a fault. It lasts until arrays_release.
void *array_make(const char *name, size_t count, size_t size);
void arrays_release(void);

// A fault of this kind if the bytes reach into an array's margins.
void arrays_check(const void *place, const char *kind, const char *verb, const void *address,
                  size_t size);

// A copy has these bytes until the host has waited for its command. It is a fault to change or free
// them meanwhile or, if it fills them, to read them.
void arrays_lend(const void *place, int command, const void *address, size_t size, bool fills);
void arrays_land(int command);

// ---- watch_threads.c

// Starts counting each thread's stores to this array, or its loads, of which `cells` are due.
// Unless that is 0, no thread of a team can take all the work just because it started first.
void threads_count(const void *array, size_t bytes, bool stores, int cells);

// The count of the busiest thread. Accesses under a lock all count as one thread's.
int threads_busiest(void);

// Notes an access, and ends the program if it races with another thread's.
void threads_access(const void *place, const void *address, size_t size, bool store, bool atomic);

// ---- watch_queue.c

struct queue_watch {
    size_t most_items; // in a work-group; 0 for the device's own limit

    int launches, waits;
    size_t global[2], local[2]; // of the last launch; 0 if left to the device
    size_t bytes_copied;
    const void *unfinished_copy; // its place
    int mappings;                // that are open
    const void *last_mapping;

    // The last kernel.
    enum { KERNEL_ENDED, KERNEL_QUEUED, KERNEL_RUNNING } kernel;
};
extern struct queue_watch queue_watch;

#endif
