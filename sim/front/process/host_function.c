#include "front/process/host_function.h"

#include <pthread.h>

#define SETTLING_SECONDS 0.25
#define FIRST_DELAY_SECONDS 0.2

struct host_call {
    const struct work *work;
    void (*call)(const struct work *);
};

static unsigned running, overdue;
static _Thread_local bool in_host_function;

/* Once the function runs, it may tell any thread that its stream has got this far, by means that
 * cannot be seen from here. So it starts late: when the program needs it, or else after a delay.
 * The delays shrink, as a program that waits in its own way must sit through each. */
static void await_turn(const struct work *work) {
    static double delay = FIRST_DELAY_SECONDS;
    process_lock();
    if (sim->settings.check && !process_await_sleeper(seconds_now() + delay))
        delay /= 2;
    struct map before = {0};
    clock_merge(&before, work->clock);
    --*map_at(&before, (uintptr_t)work->moment.stream);
    queue_host_waited(sim, &before);
    map_free(&before);
    device_print(sim, work->moment.stream->device);
    process_unlock();
}

static void *run_host_call(void *argument) {
    struct host_call *c = argument;
    in_host_function = true;
    await_turn(c->work);
    c->call(c->work);
    process_lock();
    queue_finish(sim, c->work);
    running--;
    overdue = MIN(overdue, running);
    process_wake();
    process_unlock();
    free(c);
    return NULL;
}

void host_function_start(const struct work *work, void (*call)(const struct work *)) {
    pthread_t thread;
    struct host_call *c = xcopy(&(struct host_call){work, call}, sizeof *c);
    if (pthread_create(&thread, NULL, run_host_call, c)) {
        struct finding f;
        finding_start(&f, KIND_CRASH, work->place, "no thread could be made for a host function");
        process_fail(&f);
    }
    pthread_detach(thread);
    running++;
}

void host_functions_settle(void) {
    double deadline = running > overdue ? seconds_now() + SETTLING_SECONDS : 0;
    while (running > overdue && !in_host_function)
        if (!process_sleep(deadline))
            overdue = running;
}

bool is_in_host_function(void) {
    return in_host_function;
}
