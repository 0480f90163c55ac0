/* Uses libwarpsim with no front. Runs every kernel of each PTX text on stdin in a simulation of its
 * own, beside one that lasts; the texts end in zero bytes. Prints a line for each text: the error,
 * or how many kernels ran. */
#include "schedule/queue.h"
#include "schedule/simulation.h"

#include <assert.h>
#include <stdio.h>

enum { BUFFER_BYTES = 1 << 14 };
#define ADDRESS_BYTES (UINT64_C(1) << 36)

static void count_launches(void *count, enum record_type type, const void *record, size_t bytes) {
    (void)record, (void)bytes;
    *(int *)count += type == RECORD_LAUNCH;
}

static void drop_text(void *context, const char *text, size_t bytes, bool is_assertion) {
    (void)context, (void)text, (void)bytes, (void)is_assertion;
}

static void go_on(void *context, const struct finding *finding) {
    (void)context, (void)finding;
}

static struct sim *small_sim(int number, int *launches) {
    return sim_new(
        &plain_card,
        &(struct settings){.max_instructions = 5000, .gpus = 1, .workers = 1, .check = true},
        &(struct host){launches, (UINT64_C(2) << 44) + number * ADDRESS_BYTES, ADDRESS_BYTES,
                       count_launches, drop_text, go_on, NULL});
}

static bool run_kernel(struct sim *sim, struct kernel *kernel, uint64_t buffer, char *error) {
    struct program *p = kernel_program(kernel, 0, error);
    if (!p)
        return false;
    uint8_t *params = xcalloc(p->param_bytes, 1);
    EACH (slice, p->routines.at[0].params) {
        uint64_t value = slice->bytes == 8 ? buffer : 3;
        memcpy(params + slice->offset, &value, MIN(slice->bytes, sizeof value));
    }
    sim->devices[0].fault = FAULT_NONE;
    queue_add(sim, &sim->timeline.defaults[0],
              &(struct work){.launch = {kernel, p, {2, 1, 1}, {40, 1, 1}, 256, .params = params}});
    free(params);
    return true;
}

static bool run_text(struct sim *sim, const char *text, char *error) {
    struct module *m = module_parse(text, error);
    if (!m)
        return false;
    struct image *image = image_new(sim, xformat("%s", text), error);
    const struct allocation *buffer =
        memory_allocate(&sim->memory, IN_DEVICE, FROM_MALLOC, 0, BUFFER_BYTES, (struct place){0});
    bool good = true;
    EACH (function, m->functions)
        if (good && function->is_kernel)
            good = run_kernel(sim, image_kernel(image, function->name, error), buffer->base, error);
    module_free(m);
    return good;
}

int main(void) {
    int bystanders_launches = 0;
    struct sim *bystander = small_sim(0, &bystanders_launches);
    char *text = NULL, error[PTX_ERROR_BYTES];
    for (size_t room = 0; getdelim(&text, &room, 0, stdin) > 0;) {
        int launches = 0;
        struct sim *sim = small_sim(1, &launches);
        if (run_text(sim, text, error))
            printf("ran %d\n", launches);
        else
            printf("error: %.*s\n", (int)strcspn(error, "\n"), error);
        sim_free(sim);
    }
    assert(!bystanders_launches && !bystander->launches && !bystander->memory.allocations_made);
    sim_free(bystander);
    free(text);
    return 0;
}
