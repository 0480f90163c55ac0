#include "figure.h"

#include <stdio.h>
#include <stdlib.h>

#include "lab.h"

// The model has no noise.
static int repeats(void) {
    return lab_is_modelled() ? 1 : REPEATS;
}

static void print(const struct contender *c) {
    const char *roles[] = {[RUNG] = "rung", [BASELINE] = "baseline", [LIMIT] = "limit"};
    printf("{\"group\": \"%s\", \"unit\": \"%s\", \"work\": %.17g, \"role\": \"%s\", "
           "\"name\": \"%s\", \"seconds\": [",
           c->group.name, c->group.unit, c->group.work, roles[c->role], c->name);
    for (int i = 0; i < repeats(); i++)
        printf("%s%.6g", i ? ", " : "", c->seconds[i]);
    printf("]}\n");
}

void figures_in_turn(struct contender *contenders, int count, double (*run)(void *)) {
    for (int i = repeats() > 1 ? -WARM_UPS : 0; i < repeats(); i++)
        for (int c = 0; c < count; c++)
            contenders[c].seconds[i < 0 ? 0 : i] = run(contenders[c].context);
    for (int c = 0; c < count; c++)
        print(&contenders[c]);
}

void figure(struct group group, enum role role, const char *name, double (*run)(void *),
            void *context) {
    figures_in_turn(&(struct contender){group, role, name, context, {0}}, 1, run);
}

void require_right(bool right, struct group group, const char *name) {
    if (!right && !lab_is_sampled())
        lab_fail(EXIT_FAILURE, "%s: %s gives a wrong result", group.name, name);
}
