#include "observe/time/waves.h"

#include "base/util.h"

struct seat {
    const struct load *load;
    double ends; /* on its multiprocessor's own clock, which runs slow by `stretch` */
};

struct multiprocessor {
    struct seat *seats;
    uint32_t count, first; /* `first` ends next */
    double use[BOUND_L2];
    double clock, as_of, stretch;
};

struct card_state {
    struct seating seating;
    struct multiprocessor *all;
    double *next_end; /* by multiprocessor */
    double use[RESOURCES], use_when_paced;
    double now;
};

static double largest(const double *values, int first, int end) {
    double most = 0;
    for (int i = first; i < end; i++)
        most = MAX(most, values[i]);
    return most;
}

/* A block's life already allows for its own use of the units, so one block's share is taken off. */
static double stretch_of(const double *own, const double *card, double blocks,
                         const struct seating *seating) {
    const double knee = seating->unit_knee, memory_knee = seating->memory_knee;
    double memory = MAX(own[BOUND_PORT], largest(card, BOUND_L2, BOUND_ATOMICS));
    double waiting = raised(1 + raised(memory, memory_knee), knee / memory_knee);
    double units = raised(largest(own, 0, BOUND_L1), knee) +
                   raised(MAX(own[BOUND_L1], own[BOUND_CONTROL]), knee);
    double stretch =
        raised(waiting + units * (1 - raised(blocks, -knee)) + raised(card[BOUND_ATOMICS], knee),
               1 / knee);
    return MAX(stretch, own[BOUND_BLOCKS]); /* blocks are handed out at a steady pace */
}

static void add_use(struct card_state *c, struct multiprocessor *m, const struct load *load,
                    double sign) {
    double per_cycle = sign / load->alone;
    for (int i = 0; i < RESOURCES; i++)
        *(i < BOUND_L2 ? &m->use[i] : &c->use[i]) += per_cycle * load->busy[i];
}

static void catch_up(const struct card_state *c, struct multiprocessor *m) {
    m->clock += (c->now - m->as_of) / m->stretch;
    m->as_of = c->now;
}

static void set_pace(struct card_state *c, uint32_t number) {
    struct multiprocessor *m = &c->all[number];
    catch_up(c, m);
    c->next_end[number] = INFINITY;
    if (!m->count)
        return;
    m->stretch = stretch_of(m->use, c->use, m->count, &c->seating);
    m->first = 0;
    for (uint32_t i = 1; i < m->count; i++)
        m->first = m->seats[i].ends < m->seats[m->first].ends ? i : m->first;
    c->next_end[number] = c->now + MAX(m->seats[m->first].ends - m->clock, 0) * m->stretch;
}

/* The others feel a change in the card's use only once it is large enough to matter. */
static void pace_all_if_changed(struct card_state *c, bool anyway) {
    double use = largest(c->use, BOUND_L2, RESOURCES);
    if (!anyway && fabs(use - c->use_when_paced) < 0.1 * MAX(c->use_when_paced, 1))
        return;
    c->use_when_paced = use;
    for (uint32_t i = 0; i < c->seating.multiprocessors; i++)
        set_pace(c, i);
}

static void take_seat(struct card_state *c, struct multiprocessor *m, const struct load *load,
                      double late) {
    m->seats[m->count++] = (struct seat){load, m->clock + late + load->alone};
    add_use(c, m, load, 1);
}

struct waves waves_run(const struct load *loads, size_t count, struct seating seating) {
    uint32_t used = seating.multiprocessors = (uint32_t)MIN(seating.multiprocessors, count);
    size_t seated = MIN(count, (size_t)used * seating.blocks), next = 0;
    struct seat *seats = xcalloc((size_t)used * seating.blocks, sizeof *seats);
    struct card_state c = {.seating = seating,
                           .all = xcalloc(used, sizeof *c.all),
                           .next_end = xcalloc(used, sizeof *c.next_end)};
    for (uint32_t i = 0; i < used; i++)
        c.all[i] =
            (struct multiprocessor){.seats = seats + (size_t)i * seating.blocks, .stretch = 1};
    /* Equal blocks end in the order of their starts, a moment apart, so later ones spread evenly.
     */
    for (; next < seated; next++)
        take_seat(&c, &c.all[next % used], &loads[next],
                  1e-6 * loads[0].alone * (double)next / (double)seated);
    pace_all_if_changed(&c, true);
    double block_cycles = 0, busy_cycles = 0;
    while (seated) {
        uint32_t number = 0;
        for (uint32_t i = 1; i < seating.multiprocessors; i++)
            number = c.next_end[i] < c.next_end[number] ? i : number;
        struct multiprocessor *m = &c.all[number];
        block_cycles += (double)seated * (c.next_end[number] - c.now);
        busy_cycles += used * (c.next_end[number] - c.now);
        c.now = c.next_end[number];
        catch_up(&c, m);
        add_use(&c, m, m->seats[m->first].load, -1);
        m->seats[m->first] = m->seats[--m->count];
        if (next < count)
            take_seat(&c, m, &loads[next++], 0);
        else
            seated--, used -= !m->count;
        set_pace(&c, number);
        pace_all_if_changed(&c, false);
    }
    free(seats), free(c.all), free(c.next_end);
    return (struct waves){c.now, block_cycles / busy_cycles};
}

static double one_wave(const struct load *load, double count, struct seating seating) {
    double each = ceil(count / seating.multiprocessors), use[RESOURCES];
    for (int i = 0; i < RESOURCES; i++)
        use[i] = (i < BOUND_L2 ? each : count) * load->busy[i] / load->alone;
    return count > 0 ? load->alone * stretch_of(use, use, each, &seating) : 0;
}

double waves_of_equals(const struct load *load, double count, struct seating seating) {
    double seats = (double)seating.multiprocessors * seating.blocks, full = floor(count / seats);
    return full * one_wave(load, seats, seating) + one_wave(load, count - full * seats, seating);
}
