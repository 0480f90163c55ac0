/* Compares a request with the past accesses to its bytes, reports a race, and adds it to them. */
#ifndef WARPSIM_OBSERVE_RACE_HISTORY_H
#define WARPSIM_OBSERVE_RACE_HISTORY_H

#include "observe/race/cells.h"
#include "observe/race/order.h"

/* One request on its way through the cells. */
struct visit {
    const struct request *request;
    const struct block_order *order;
    struct open_cells *open_cells; /* NULL in shared memory, which is small */
    uint32_t lane;
    bool warp_has_synced; /* since the last barrier; then a read may retire one of another lane */
    uint64_t common, stamp;
    /* Stamps in [settled_from, settled_until) are this block's, from before its last barrier. */
    uint64_t settled_from, settled_until;
};

struct visit visit_begin(const struct block_order *order, const struct request *r, uint64_t time);
/* Checks a run of lanes against the cells of its chunk. */
void visit_cells(struct visit *v, struct cells *cells, struct run run);

#endif
