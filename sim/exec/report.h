/* Findings in a running kernel. They are worded only while blocks run in order, so that each names
 * the same thread on every run. Side by side, a finding makes the launch start again. */
#ifndef WARPSIM_EXEC_REPORT_H
#define WARPSIM_EXEC_REPORT_H

#include "exec/threads.h"

struct place place_of_line(const struct program *program, uint32_t line);

struct thread_name {
    char text[96];
};
/* A block of UINT64_MAX is left out. */
struct thread_name thread_name(const struct launch *launch, uint64_t block, uint32_t thread);
struct thread_name lane_name(const struct warp *warp, uint32_t lane);

static inline bool was_reported(const struct launch *launch, enum kind kind, uint32_t line) {
    return launch->reported[line] >> kind & 1;
}

/* Drops the findings of one kind if there is any of `causes`, which has a bit for each kind. */
void drop_consequences(struct launch *launch, uint32_t causes, enum kind kind);
/* Whether to word a mistake: each kind is wanted once for a line. */
bool report_is_wanted(struct block *block, enum kind kind, uint32_t line);
/* The result is valid until the next call. */
struct finding *report_at(struct block *block, enum kind kind, uint32_t line, const char *format,
                          ...) PRINTF_LIKE(4, 5);

#endif
