// The sweep over sizes: runs the student's, and shows how well its fit predicts each time.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "game.h"
#include "lab.h"
#include "points.h"
#include "timed.h"

enum { MOST_SIZES = 64 };

// What the timer works on and has found, as it takes nothing but a size.
static struct {
    hop_function hop;
    struct player to, from;
    int sizes;
    size_t bytes[MOST_SIZES];
    double seconds[MOST_SIZES];
} swept;

// The least time seen so far for this size, since noise only ever adds time.
static double seconds_for(size_t bytes) {
    int i = 0;
    while (i < swept.sizes && swept.bytes[i] != bytes)
        i++;
    struct player to = swept.to, from = swept.from;
    if (i == MOST_SIZES || bytes < sizeof(double) || bytes > from.count * sizeof(double))
        lab_fail(EXIT_FAILURE,
                 "%zu bytes is not a size of the sweep; run: make check LAB=%s POINT=%d", bytes,
                 lab_number, POINT_SWEEP);
    to.count = from.count = bytes / sizeof(double);
    int repeats = bytes > 1 << 20 ? 4 : 50;
    double seconds = bridge.time_hop(swept.hop, to, from, repeats);
    if (i == swept.sizes || seconds < swept.seconds[i])
        swept.seconds[i] = seconds;
    if (i == swept.sizes)
        swept.bytes[swept.sizes++] = bytes;
    return swept.seconds[i];
}

// Copies queued back to back, as those of cudaMemcpyPeer are. A wait after each would add the
// driver's own steps, which differ from one size to the next.
static void hop_queued(struct player to, struct player from) {
    size_t bytes = from.count * sizeof(double);
    CUDA_CHECK(cudaMemcpyAsync(to.inbox, from.outbox, bytes, cudaMemcpyDefault, 0));
}

static void print_place(const char *before, struct player p) {
    if (p.on_host)
        printf("%s the host", before);
    else
        printf("%s device %d", before, p.device);
}

static void sweep_one_way(hop_function hop, struct player to, struct player from) {
    swept.hop = to.on_host || from.on_host ? hop_queued : hop;
    swept.to = to;
    swept.from = from;
    swept.sizes = 0;
    // A machine's speed drifts, so whole sweeps are repeated, and not each size in its turn.
    struct fit fit = {0};
    for (int pass = 0; pass < (lab_simulator() ? 1 : 20); pass++)
        fit = bridge.sweep(seconds_for, from.count * sizeof(double));

    print_place("Sweep from", from);
    print_place(" to", to);
    printf(":\n%12s %14s %14s %10s\n", "bytes", lab_is_modelled() ? "modelled us" : "measured us",
           "predicted us", "GB/s");
    double worst = 0;
    for (int i = 0; i < swept.sizes; i++) {
        double seconds = swept.seconds[i], predicted = fit.latency + swept.bytes[i] / fit.bandwidth;
        worst = fmax(worst, fabs(predicted / seconds - 1));
        printf("%12zu %14.2f %14.2f %10.3f\n", swept.bytes[i], 1e6 * seconds, 1e6 * predicted,
               swept.bytes[i] / seconds / 1e9);
    }
    printf("Fit: latency %.2f us, bandwidth %.2f GB/s, off by %.1f%% at most\n", 1e6 * fit.latency,
           fit.bandwidth / 1e9, 100 * worst);
}

static void exchange_and_wait(void *pair) {
    const struct pair *players = pair;
    bridge.exchange(players->a, players->b);
    pair_wait(*players);
}

void measure_route(struct route route) {
    if (!lab_can_show("Times", (int[]){POINT_TIME_HOP, route.hop_point, 0}))
        return;
    size_t most_bytes = lab_simulator() ? 1 << 24 : 1 << 26;
    struct pair pair = pair_create(route.a, route.b, most_bytes / sizeof(double));
    struct player a = pair.a, b = pair.b;
    a.count = b.count = MESSAGE_COUNT;
    printf("\n");
    device_print_times_heading();
    printf("Round trip of %d doubles: %.2f us\n", MESSAGE_COUNT,
           1e6 * (bridge.time_hop(route.hop, b, a, 50) + bridge.time_hop(route.hop, a, b, 50)));
    if (lab_can_show("The sweep", (int[]){POINT_SWEEP, 0})) {
        sweep_one_way(route.hop, pair.b, pair.a);
        sweep_one_way(route.hop, pair.a, pair.b);
    }
    if (lab_is_written(POINT_EXCHANGE))
        printf("Both ways at once, %zu bytes each: %.2f GB/s in all\n", most_bytes,
               2 * most_bytes / timed_seconds(exchange_and_wait, &pair) / 1e9);
    pair_destroy(pair);
}
