/* Orders each piece's instructions as an assembler would: loads as early as their addresses,
 * earlier stores and the registers allow, and then the longest chain first. */
#ifndef WARPSIM_OBSERVE_TIME_TUNE_H
#define WARPSIM_OBSERVE_TIME_TUNE_H

#include "observe/time/plan.h"

/* For the pieces from `first_piece` on, which are the routine's. */
void tunes_write(struct plan *plan, size_t first_piece, const struct facts *facts,
                 const struct routine *routine, const struct figures *figures);

#endif
