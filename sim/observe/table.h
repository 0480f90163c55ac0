/* Every check and counter. */
#ifndef WARPSIM_OBSERVE_TABLE_H
#define WARPSIM_OBSERVE_TABLE_H

#include "exec/listener.h"

/* They hear each event in this order. The list ends with NULL. */
extern const struct listener *const observers[];

#endif
