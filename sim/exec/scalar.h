/* Instructions that run lane by lane and touch no memory. */
#ifndef WARPSIM_EXEC_SCALAR_H
#define WARPSIM_EXEC_SCALAR_H

#include "exec/threads.h"

void run_arithmetic(const struct step *s);
void run_parameter(const struct step *s);
void run_other(const struct step *s);

#endif
