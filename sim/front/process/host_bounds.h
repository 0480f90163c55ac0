/* bad-copy: a transfer that overruns an array or a malloc block of the host's. */
#ifndef WARPSIM_FRONT_PROCESS_HOST_BOUNDS_H
#define WARPSIM_FRONT_PROCESS_HOST_BOUNDS_H

#include "machine/work.h"

/* Call on the thread that asked for the copy. One that would write past the end is cut short. */
void host_bounds_check(struct transfer *copy, struct place place);

#endif
