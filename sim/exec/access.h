/* Loads, stores and atomics. Lanes are grouped by object, announced, and then served. */
#ifndef WARPSIM_EXEC_ACCESS_H
#define WARPSIM_EXEC_ACCESS_H

#include "exec/threads.h"

void run_memory(const struct step *s);
/* Announces reads of global memory that the caller makes itself, at the `places` that this fills
 * in. It leaves those of lanes that miss as they are. */
void access_read(const struct step *s, const uint64_t *addresses, uint32_t bytes,
                 const uint8_t **places);

#endif
