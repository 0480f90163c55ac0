/* Loads, stores and atomics. Lanes are grouped by object, announced, and then served. */
#ifndef WARPSIM_EXEC_ACCESS_H
#define WARPSIM_EXEC_ACCESS_H

#include "exec/threads.h"

void run_memory(const struct step *s);

#endif
