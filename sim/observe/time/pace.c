#include "observe/time/pace.h"

struct pace pace_new(const struct plan *plan, const struct figures *figures, enum cause without,
                     uint32_t warps) {
    return (struct pace){.plan = plan,
                         .f = figures,
                         .without = without,
                         .warp_count = warps,
                         .warps = xcalloc(warps, sizeof(struct warp_pace)),
                         .values = xcalloc((size_t)warps * plan->slots, sizeof(struct lapse))};
}

void pace_free(struct pace *p) {
    free(p->warps);
    free(p->values);
}

void pace_block_starts(struct pace *p) {
    memset(p->warps, 0, p->warp_count * sizeof *p->warps);
    memset(p->values, 0, (size_t)p->warp_count * p->plan->slots * sizeof *p->values);
    p->so_far = (struct paced){0};
}

void pace_play(struct pace *p, const struct tune *tune, const struct turn *turn) {
    struct warp_pace *warp = &p->warps[turn->warp];
    struct lapse *values = p->values + (size_t)turn->warp * p->plan->slots, now = warp->now;
    for (uint32_t i = tune->first_beat; i < tune->end_beat; i++) {
        const struct beat *beat = &p->plan->beats.at[i];
        struct lapse *value = &values[beat->value];
        now.cycles += beat->after;
        if (!beat->waits) {
            const struct need *need = &turn->needs[beat->request];
            if (need->serial != turn->serial)
                continue;
            const struct price *price = price_of(p, need);
            warp->unit_free = MAX(warp->unit_free, now.cycles) + price->busy;
            *value =
                (struct lapse){warp->unit_free + price->latency - 1, now.trips + price->misses};
        } else if (value->cycles > now.cycles) {
            if (p->stalls)
                p->stalls[beat->value] += (uint64_t)(value->cycles - now.cycles);
            now = (struct lapse){value->cycles, MAX(value->trips, now.trips)};
        }
    }
    now.cycles += tune->tail + (turn->jumps ? p->f->branch_latency - 1 : 0);
    /* With every lane at work, fewer warps would run this piece. */
    double share = 1;
    if (p->without == CAUSE_DIVERGENCE) {
        share = (double)turn->threads / LANES;
        now.cycles += (share - 1) * (now.cycles - warp->now.cycles);
        now.trips += (share - 1) * (now.trips - warp->now.trips);
    }
    warp->now = now;
    for (int unit = 0; unit < UNITS; unit++)
        warp->busy[unit] += share * tune->busy[unit];
}

/* The cycles of the busiest unit since the last barrier, and the most that one warp had of them. */
static double take_busiest(struct pace *p, double *own) {
    double by_scheduler[SCHEDULERS][UNITS] = {{0}}, most[UNITS] = {0}, busiest = 0;
    for (uint32_t i = 0; i < p->warp_count; i++) {
        double *busy = p->warps[i].busy, *sum = by_scheduler[i % SCHEDULERS];
        for (int unit = 0; unit < UNITS; unit++) {
            sum[unit] += busy[unit];
            most[unit] = MAX(most[unit], busy[unit]);
            busy[unit] = 0;
        }
    }
    for (int unit = 0; unit < UNITS; unit++) {
        double all = 0, fullest = 0;
        for (int i = 0; i < SCHEDULERS; i++)
            all += by_scheduler[i][unit], fullest = MAX(fullest, by_scheduler[i][unit]);
        p->so_far.busy[unit] += unit < BOUND_L1 ? all / SCHEDULERS : all;
        if ((unit < BOUND_L1 ? fullest : all) > busiest)
            busiest = unit < BOUND_L1 ? fullest : all, *own = most[unit];
    }
    return busiest;
}

/* The warps set out together, so their first trip overlaps nothing. Later ones overlap their work.
 */
static void end_phase(struct pace *p) {
    struct lapse start = p->so_far.waiting, end = start;
    double sum = 0, own = 0, busiest = take_busiest(p, &own);
    for (uint32_t i = 0; i < p->warp_count; i++) {
        struct lapse now = p->warps[i].now;
        end = (struct lapse){MAX(end.cycles, now.cycles), MAX(end.trips, now.trips)};
        sum += now.cycles - start.cycles;
    }
    const double knee = p->f->warp_knee;
    double first_trip = MIN(end.trips - start.trips, 1);
    double first = MIN(first_trip * p->f->l2_latency, end.cycles - start.cycles);
    double rest = end.cycles - start.cycles - first, waiting = raised(rest, knee);
    double both = waiting + raised(busiest, knee) - raised(MIN(own, rest), knee);
    p->so_far.life.cycles += first + raised(both, 1 / knee);
    p->so_far.life.trips +=
        first_trip + (end.trips - start.trips - first_trip) * (both > 0 ? waiting / both : 1);
    p->so_far.mean_warp += sum / p->warp_count;
    p->so_far.waiting = end;
}

void pace_barrier(struct pace *p) {
    end_phase(p);
    p->so_far.waiting.cycles += p->f->barrier_latency;
    p->so_far.life.cycles += p->f->barrier_latency;
    p->so_far.mean_warp += p->f->barrier_latency;
    for (uint32_t i = 0; i < p->warp_count; i++)
        p->warps[i].now = p->so_far.waiting;
}

struct paced pace_block_ends(struct pace *p) {
    end_phase(p);
    return p->so_far;
}
