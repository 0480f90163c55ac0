/* How large a kernel's blocks may be, and how many of them fit on a multiprocessor. */
#ifndef WARPSIM_MACHINE_OCCUPANCY_H
#define WARPSIM_MACHINE_OCCUPANCY_H

#include "machine/image.h"

uint32_t kernel_max_threads(const struct program *program);
uint32_t kernel_max_dynamic(const struct card *card, const struct kernel *kernel,
                            const struct program *program);
uint32_t blocks_per_multiprocessor(const struct card *card, const struct program *program,
                                   uint64_t threads, size_t dynamic_shared);

#endif
