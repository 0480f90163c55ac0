/* Finds which bytes of global memory a launch touches, for `launch->touched`, and watches over
 * SCHEDULE_BLOCKS_APART.
 *
 * There each block keeps its own record and adds it to the launch's when it ends. If two blocks
 * turn out to have met, the launch runs again in order, with one record for all blocks. So the
 * result never depends on how the host's threads were scheduled.
 */
#ifndef WARPSIM_SCHEDULE_FOOTPRINT_H
#define WARPSIM_SCHEDULE_FOOTPRINT_H

#include "exec/listener.h"

extern const struct listener footprint_listener;

#endif
