/* Cuts a kernel into the pieces of a plan. */
#ifndef WARPSIM_OBSERVE_TIME_PLANNER_H
#define WARPSIM_OBSERVE_TIME_PLANNER_H

#include "observe/time/plan.h"

/* All plans of a program have the same pieces and slots, whatever they are `without`. */
struct plan *plan_new(const struct program *program, const struct card *card, enum cause without);
void plan_free(struct plan *plan);

#endif
