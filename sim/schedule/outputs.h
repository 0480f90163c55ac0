/* Watches over SCHEDULE_OUTPUTS_APART, in which a launch reads no allocation that it writes.
 *
 * No block can then see another's work, and a worker takes its own blocks in rising order. So only
 * two workers writing one byte can change the result, and that can wait until all have ended.
 */
#ifndef WARPSIM_SCHEDULE_OUTPUTS_H
#define WARPSIM_SCHEDULE_OUTPUTS_H

#include "exec/listener.h"

extern const struct listener outputs_listener;

#endif
