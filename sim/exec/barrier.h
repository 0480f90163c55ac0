/* __syncthreads and the numbered barriers. As on the hardware, a thread that has ended counts as
 * having arrived. */
#ifndef WARPSIM_EXEC_BARRIER_H
#define WARPSIM_EXEC_BARRIER_H

#include "exec/threads.h"

void barrier_arrive(const struct step *s, struct path *path);
/* Opens those that are complete or, with `force`, all at which a thread waits. False if none. */
bool barriers_release(struct block *block, bool force);

#endif
