/* Copies and fills. */
#ifndef WARPSIM_SCHEDULE_TRANSFER_H
#define WARPSIM_SCHEDULE_TRANSFER_H

#include "machine/work.h"

/* One end of a transfer. */
struct side {
    const char *role;
    uint64_t address, pitch, slice;
    struct allocation *allocation; /* NULL in plain host memory */
};

struct side transfer_target(const struct sim *sim, const struct transfer *t);
struct side transfer_source(const struct sim *sim, const struct transfer *t);

static inline enum residence residence_of(struct side side) {
    return side.allocation ? side.allocation->residence : IN_HOST;
}

/* The bytes from the start of its first row to the end of its last. */
uint64_t transfer_span(const struct transfer *t, struct side side);
/* False, after a finding at `place`, if that end lies outside its allocation. */
bool transfer_fits(struct sim *sim, const struct transfer *t, struct side side, struct place place);
/* The program may change plain host memory once its call is over. If that is the source, this turns
 * the transfer to a copy of it, which the caller frees. */
void *transfer_stage(const struct sim *sim, struct transfer *t);
void transfer_run(struct sim *sim, const struct work *work);

#endif
