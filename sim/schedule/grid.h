/* Hands out a launch's blocks to workers: side by side, or in a fixed order. */
#ifndef WARPSIM_SCHEDULE_GRID_H
#define WARPSIM_SCHEDULE_GRID_H

#include "exec/launch.h"

/* Runs them as `launch->schedule` says. False, with no trace left, if a stricter one is needed. */
bool grid_attempt(struct launch *launch);

#endif
