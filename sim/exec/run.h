/* The interpreter's loop, and the choice of which of a warp's paths runs next. */
#ifndef WARPSIM_EXEC_RUN_H
#define WARPSIM_EXEC_RUN_H

#include "exec/threads.h"

/* Runs until every path has ended or waits, or the worker has stopped. */
void warp_run(struct warp *warp);

#endif
