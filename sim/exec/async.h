/* Barriers in shared memory, and the instructions that wait for asynchronous copies. */
#ifndef WARPSIM_EXEC_ASYNC_H
#define WARPSIM_EXEC_ASYNC_H

#include "exec/threads.h"

void run_async(const struct step *s);

#endif
