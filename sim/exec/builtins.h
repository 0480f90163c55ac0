/* The functions that the driver gives to device code: printf, assert, malloc and free. */
#ifndef WARPSIM_EXEC_BUILTINS_H
#define WARPSIM_EXEC_BUILTINS_H

#include "exec/threads.h"

/* False if `name` is none of them. */
bool run_builtin(const struct step *s, const struct call *call, const char *name);

#endif
