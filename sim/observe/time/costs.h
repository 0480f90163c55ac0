/* What each PTX instruction costs once it is machine code. Moves and much address arithmetic fold
 * into their neighbours, and divisions and roots expand. */
#ifndef WARPSIM_OBSERVE_TIME_COSTS_H
#define WARPSIM_OBSERVE_TIME_COSTS_H

#include "observe/time/facts.h"
#include "observe/time/units.h"

struct cost {
    float issue; /* machine instructions */
    float busy;  /* cycles of `unit` */
    float latency;
    uint8_t unit;
    bool stalls; /* it has branches inside, so nothing moves across it */
};

/* Fills in `costs`, by instruction, for one routine as it would be without a cause of slowness. */
void costs_find(struct cost *costs, const struct facts *facts, const struct card *card,
                enum cause without);

/* A load, store or atomic that the machine code has too. */
bool is_real_access(const struct facts *facts, const struct inst *in);
/* Whether an instruction is a sign of CAUSE_DOUBLE or CAUSE_SLOW_MATH. */
bool shows_cause(const struct facts *facts, const struct inst *in, enum cause cause);

#endif
