/* Calls, returns and the end of a thread. */
#ifndef WARPSIM_EXEC_CALLS_H
#define WARPSIM_EXEC_CALLS_H

#include "exec/threads.h"

void run_control(struct warp *warp, struct path *path);
/* Ends all of a warp's paths. */
void frames_release(struct warp *warp);

#endif
