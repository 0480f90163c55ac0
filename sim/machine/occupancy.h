/* How large a kernel's blocks may be, and how many of them fit on a multiprocessor. */
#ifndef WARPSIM_MACHINE_OCCUPANCY_H
#define WARPSIM_MACHINE_OCCUPANCY_H

#include "machine/image.h"

/* As the kernel's own bound allows, and as the card's registers do too. */
uint32_t kernel_thread_bound(const struct program *program);
uint32_t kernel_max_threads(const struct card *card, const struct program *program);
uint32_t kernel_max_dynamic(const struct card *card, const struct kernel *kernel,
                            const struct program *program);

struct occupancy {
    uint32_t blocks;
    enum cap cap;
};

/* The bytes of shared memory that a block takes from its multiprocessor. */
uint64_t shared_taken(const struct card *card, const struct program *program,
                      size_t dynamic_shared);
struct occupancy occupancy_of(const struct card *card, const struct program *program,
                              uint64_t threads, size_t dynamic_shared);

#endif
