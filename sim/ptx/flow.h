/* Questions about control flow. */
#ifndef WARPSIM_PTX_FLOW_H
#define WARPSIM_PTX_FLOW_H

#include "ptx/program.h"

/* Whether control can pass from instruction `from` to `to` within `routine`. */
bool flow_reaches(const struct program *program, const struct routine *routine, uint32_t from,
                  uint32_t to);

#endif
