/* The library's start and end inside the program, and the functions of warpsim.h. */
#include "include/warpsim.h"
#include "runtime/runtime.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

struct leak {
    const struct allocation *first;
    uint64_t count, bytes;
};

static void report_leaks(void) {
    VEC(struct leak) leaks = {0};
    struct map by_site = {0};
    size_t cursor = 0;
    for (const struct allocation *a; (a = memory_next(&cursor));) {
        if (a->origin != FROM_MALLOC)
            continue;
        struct leak *leak = KEYED(leaks, &by_site, a->made_at.site, (struct leak){.first = a});
        leak->count++;
        leak->bytes += a->bytes;
    }
    EACH (leak, leaks) {
        struct finding f;
        if (leak->count == 1)
            finding_start(&f, KIND_LEAK, leak->first->made_at, "%s is never freed",
                          memory_describe(leak->first).text);
        else
            finding_start(&f, KIND_LEAK, leak->first->made_at,
                          "%" PRIu64 " allocations made here, %" PRIu64
                          " bytes in all, are never freed",
                          leak->count, leak->bytes);
        finding_fix(&f, "Call %s once for each allocation, before its pointer is lost.",
                    leak->first->residence == IN_PINNED ? "cudaFreeHost" : "cudaFree");
        finding_send(&f);
    }
    RELEASE(leaks);
    map_free(&by_site);
}

static void at_end(int exit_status, void *unused) {
    (void)unused;
    fflush(NULL);
    api_enter();
    bool failed = exit_status;
    for (int device = 0; device < settings.gpus; device++) {
        failed |= devices[device].faulted != cudaSuccess;
        if (!devices[device].output.count)
            continue;
        struct finding f;
        finding_start(&f, KIND_NOTE, (struct place){0},
                      "a kernel's printf output is lost, as the program ended without waiting");
        finding_fix(&f, "Call cudaDeviceSynchronize() after the launch.");
        finding_send(&f);
    }
    if (!failed) /* a program that gives up need not tidy up */
        report_leaks();
    api_unlock();
}

/* The program and its children should see the environment that the user gave. */
static void leave_environment(void) {
    const char *preload = getenv("LD_PRELOAD"), *others = preload ? strchr(preload, ':') : NULL;
    if (others)
        setenv("LD_PRELOAD", others + 1, 1);
    else
        unsetenv("LD_PRELOAD");
    unsetenv(CHANNEL_VARIABLE);
    close(settings.library_fd);
}

__attribute__((constructor)) static void at_start(void) {
    if (!channel_open()) {
        fputs("This is warpsim's runtime library. Run the program as: warpsim PROGRAM\n", stderr);
        _exit(2);
    }
    leave_environment();
    mallopt(M_ARENA_MAX, 1); /* each further arena would take 64 MiB of a capped address space */
    host_faults_install();
    imports_patch();
    on_exit(at_end, NULL);
}

static void give_totals(struct warpsim_totals *out) {
    api_enter();
    const struct counts *c = &total_counts;
    *out = (struct warpsim_totals){
        total_launches, c->thread_instructions, c->ld_requests,    c->ld_sectors,
        c->st_requests, c->st_sectors,          c->bank_conflicts, c->atomics};
    api_unlock();
}

static void add_mark(const char *name) {
    api_enter();
    uint32_t text = channel_text(name);
    channel_send(RECORD_MARK, &text, sizeof text);
    api_unlock();
}

API const struct warpsim_api warpsim_api_v1 = {give_totals, add_mark, inject};
