/* Runs a launch, again if its blocks turn out not to be independent, and reports it. */
#ifndef WARPSIM_SCHEDULE_LAUNCH_H
#define WARPSIM_SCHEDULE_LAUNCH_H

#include "machine/work.h"

/* Does nothing on a device that has had a fault. */
void launch_run(struct sim *sim, struct work *work);

#endif
