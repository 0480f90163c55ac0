#include "exec/report.h"

#include "exec/worker.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct place place_of_line(const struct program *program, uint32_t line) {
    const struct source_line *source = &program->lines.at[line];
    if (!source->file)
        return (struct place){0};
    return (struct place){.file = source->file->text, .line = source->number};
}

static int write_index(char *text, size_t room, const char *what, const uint32_t size[3],
                       uint64_t number) {
    uint32_t x = (uint32_t)(number % size[0]), y = (uint32_t)(number / size[0] % size[1]);
    if (size[2] > 1)
        return snprintf(text, room, "%s (%u,%u,%" PRIu64 ")", what, x, y,
                        number / size[0] / size[1]);
    return size[1] > 1 ? snprintf(text, room, "%s (%u,%u)", what, x, y)
                       : snprintf(text, room, "%s %u", what, x);
}

struct thread_name thread_name(const struct launch *launch, uint64_t block, uint32_t thread) {
    struct thread_name name;
    size_t used = (size_t)write_index(name.text, sizeof name.text, "thread", launch->block, thread);
    if (block != UINT64_MAX)
        write_index(name.text + used, sizeof name.text - used, " of block", launch->grid, block);
    return name;
}

struct thread_name lane_name(const struct warp *warp, uint32_t lane) {
    return thread_name(warp->block->launch, warp->block->number, warp->first_thread + lane);
}

void drop_consequences(struct launch *launch, uint32_t causes, enum kind kind) {
    bool is_caused = false;
    size_t kept = 0;
    EACH (f, launch->findings)
        is_caused |= causes >> f->kind & 1;
    EACH (f, launch->findings)
        if (!is_caused || f->kind != kind)
            launch->findings.at[kept++] = *f;
    launch->findings.count = kept;
}

bool report_is_wanted(struct block *block, enum kind kind, uint32_t line) {
    if (!in_fixed_order(block->worker) || was_reported(block->launch, kind, line))
        return false;
    block->launch->reported[line] |= 1u << kind;
    return true;
}

struct finding *report_at(struct block *block, enum kind kind, uint32_t line, const char *format,
                          ...) {
    struct launch *launch = block->launch;
    struct finding *f = &block->worker->last_words;
    *f = (struct finding){.kind = kind, .place = place_of_line(launch->program, line)};
    /* An endless block is endless in any order, and too slow to run twice. */
    if (kind == KIND_ENDLESS ? !is_side_by_side(launch) : in_fixed_order(block->worker)) {
        PUSH(launch->findings, *f);
        f = &LAST(launch->findings);
    }
    va_list args;
    va_start(args, format);
    vsnprintf(f->message, sizeof f->message, format, args);
    va_end(args);
    return f;
}
