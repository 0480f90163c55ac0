/* Shuffles, votes and __syncwarp. Each waits for the lanes in its mask, wherever they are. */
#ifndef WARPSIM_EXEC_COLLECTIVE_H
#define WARPSIM_EXEC_COLLECTIVE_H

#include "exec/threads.h"

/* False if no lane could go on. With `force`, lanes stop waiting for those that never come. */
bool collectives_resolve(struct warp *warp, bool force);

#endif
