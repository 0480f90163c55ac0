/* Gives each instruction its vector routine, where there is one for its exact form. */
#ifndef WARPSIM_EXEC_BIND_H
#define WARPSIM_EXEC_BIND_H

#include "exec/lanes.h"
#include "include/libwarpsim/settings.h"

/* The best that this processor runs, within what is asked for. */
const struct lane_routines *lanes_chosen(enum vectors vectors);
/* Does nothing the second time. */
void program_bind(struct program *program, enum vectors vectors);

#endif
