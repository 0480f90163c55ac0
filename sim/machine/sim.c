#include "machine/sim.h"

static void print(const struct host *host, text_buffer *text, bool is_assertion) {
    if (text->count)
        host->print(host->context, text->at, text->count, is_assertion);
    RELEASE(*text);
}

void device_print(struct sim *sim, int device) {
    print(&sim->journal.host, &sim->devices[device].output, false);
    print(&sim->journal.host, &sim->devices[device].assertions, true);
}
