/* Keeps copies of what blocks overwrite side by side, and puts them back if the attempt fails. */
#ifndef WARPSIM_SCHEDULE_UNDO_H
#define WARPSIM_SCHEDULE_UNDO_H

#include "exec/listener.h"

extern const struct listener undo_listener;

#endif
