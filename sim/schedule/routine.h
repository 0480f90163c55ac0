/* Runs a library's routine. Listeners hear of its arrays as moves that have only one end. */
#ifndef WARPSIM_SCHEDULE_ROUTINE_H
#define WARPSIM_SCHEDULE_ROUTINE_H

#include "machine/work.h"

/* False, after a finding at the work's place, if an array is not all in the device's reach. */
bool routine_fits(struct sim *sim, const struct work *work, int device);
void routine_run(struct sim *sim, const struct work *work);

#endif
