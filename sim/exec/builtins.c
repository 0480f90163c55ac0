#include "exec/builtins.h"

#include "exec/printing.h"
#include "exec/report.h"
#include "exec/worker.h"

#include <stdio.h>

enum { MAX_STRING = 1 << 16, MAX_PRINTFS = 1 << 20, MAX_FIELD = 4096 };

enum { CALL_COST = 100 }; /* in warp instructions */

struct caller {
    const struct step *step;
    const struct call *call;
    uint32_t lane;
};

static uint64_t argument(const struct caller *c, size_t index) {
    if (index >= c->call->params.count)
        return 0;
    struct slice slice = c->call->params.at[index];
    uint64_t value = 0;
    memcpy(&value, argument_of(c->step->frame, slice, c->lane), MIN(slice.bytes, sizeof value));
    return value;
}

/* NULL for a bad address. `room` gets the bytes from there to the object's end. */
static const char *view(const struct caller *c, uint64_t address, size_t *room) {
    struct object o = object_at(c->step, address);
    if (o.allocation && o.allocation->origin != FROM_VARIABLE &&
        !in_fixed_order(worker_of(c->step)))
        o.data = NULL;
    *room = o.data && address - o.base < o.bytes ? o.bytes - (address - o.base) : 0;
    return *room ? (const char *)o.data + c->lane * o.stride + (address - o.base) : NULL;
}

static char *string_at(const struct caller *c, uint64_t address) {
    size_t room;
    const char *text = view(c, address, &room);
    return text ? xstrndup(text, MIN(room, MAX_STRING)) : xformat("(null)");
}

/* How far a printf has got. */
struct cursor {
    struct printing printing;
    const char *conversion;
    uint32_t offset;
};

static uint64_t next_value(const struct caller *c, struct cursor *cursor, unsigned bytes) {
    size_t room;
    struct field field = {(uint32_t)round_up(cursor->offset, bytes), bytes, cursor->conversion};
    PUSH(cursor->printing.fields, field);
    cursor->offset = field.offset + bytes;
    const char *value = view(c, cursor->printing.values + field.offset, &room);
    return room >= bytes ? value_load(value, bytes) : 0;
}

static const char *copy_number(const struct caller *c, const char *at, struct cursor *cursor,
                               char **spec) {
    char *end = (char *)at + 1;
    long number = *at == '*' ? (int32_t)next_value(c, cursor, 4) : 0;
    if (*at >= '0' && *at <= '9')
        number = strtol(at, &end, 10);
    else if (*at != '*')
        return at;
    *spec += sprintf(*spec, "%ld", MIN(MAX(number, -MAX_FIELD), MAX_FIELD));
    return end;
}

/* Rebuilds one conversion from known parts, so the program's text never acts as a format here. */
static char *format_one(const struct caller *c, const char **format, struct cursor *cursor,
                        unsigned *count) {
    char text[40] = "%", *spec = text + 1;
    const char *start = *format, *at = start + 1;
    cursor->conversion = start;
    for (; *at && strchr("-+ #0", *at) && spec < text + 8; at++)
        *spec++ = *at;
    at = copy_number(c, at, cursor, &spec);
    if (*at == '.') {
        *spec++ = '.';
        at = copy_number(c, at + 1, cursor, &spec);
    }
    char *end = (char *)at;
    long elements = *at == 'v' ? strtol(at + 1, &end, 10) : 1; /* OpenCL's %v4hlf */
    at = end + (strncmp(end, "hl", 2) ? 0 : 2);
    size_t halves = strspn(at, "h"), longs = strspn(at, "lzjt");
    at += halves + longs;
    *format = at + (*at != 0);
    *count = (unsigned)MIN(MAX(elements, 1), 16);
    if (*at && strchr("diuoxX", *at)) {
        unsigned bits = longs ? 64 : halves ? 32 >> MIN(halves, 2) : 32;
        sprintf(spec, "ll%c", *at);
        return xformat(text, (long long)extend_bits(next_value(c, cursor, longs ? 8 : 4), bits,
                                                    *at == 'd' || *at == 'i'));
    }
    if (!*at || !strchr("eEfFgGaAcsp", *at)) {
        cursor->printing.is_understood &= *at == '%';
        return *at == '%' ? xformat("%%") : xstrndup(start, (size_t)(*format - start));
    }
    sprintf(spec, "%c", *at);
    union {
        uint64_t bits;
        double real;
    } value = {next_value(c, cursor, *at == 'c' ? 4 : 8)};
    if (*at != 's')
        return *at == 'c'   ? xformat(text, (int)value.bits)
               : *at == 'p' ? xformat(text, (void *)value.bits)
                            : xformat(text, value.real);
    size_t room;
    if (value.bits && !view(c, value.bits, &room))
        cursor->printing.stray_string = start;
    char *string = string_at(c, value.bits), *padded = xformat(text, string);
    free(string);
    return padded;
}

static uint64_t run_printf(const struct caller *c) {
    struct worker *w = worker_of(c->step);
    char *format = string_at(c, argument(c, 0));
    struct cursor cursor = {
        .printing = {
            .step = c->step, .lane = c->lane, .values = argument(c, 1), .is_understood = true}};
    uint64_t values = 0;
    text_buffer line = {0};
    for (const char *at = format; *at;) {
        size_t plain = strcspn(at, "%");
        text_append(&line, at, plain);
        at += plain;
        if (*at) {
            values += at[1] != '%';
            const char *start = at;
            for (unsigned i = 0, count = 1; i < count; i++) {
                at = start;
                char *field = format_one(c, &at, &cursor, &count);
                text_append(&line, ",", i > 0);
                text_append(&line, field, strlen(field));
                free(field);
            }
        }
    }
    text_append(&line, "", 1);
    ANNOUNCE(&c->step->warp->block->audience, printed, c->step);
    ANNOUNCE(&c->step->warp->block->audience, formatted, &cursor.printing);
    RELEASE(cursor.printing.fields);
    free(format);
    if (w->printed.count < MAX_PRINTFS) {
        PUSH(w->printed, (struct printed){c->step->warp->block->number, line.at});
    } else {
        free(line.at);
        (void)in_fixed_order(w);
    }
    return values;
}

static uint64_t run_assert(const struct caller *c) {
    const struct warp *warp = c->step->warp;
    struct worker *w = warp->block->worker;
    if (!in_fixed_order(w))
        return 0;
    char *condition = string_at(c, argument(c, 0)), *file = string_at(c, argument(c, 1));
    char *function = string_at(c, argument(c, 3));
    char *text =
        xformat("%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
                (uint32_t)argument(c, 2), function, warp->block->index[0], warp->block->index[1],
                warp->block->index[2], warp->thread_index[0][c->lane],
                warp->thread_index[1][c->lane], warp->thread_index[2][c->lane], condition);
    text_append(&w->launch->assertions, text, strlen(text));
    report_at(warp->block, KIND_TRAP, c->step->in->line, "%s fails the assertion '%s'",
              lane_name(warp, c->lane).text, condition);
    free(text), free(function), free(file), free(condition);
    worker_fails(w, FAULT_ASSERT);
    return 0;
}

static uint64_t run_malloc(const struct caller *c) {
    struct worker *w = worker_of(c->step);
    if (!in_fixed_order(w))
        return 0;
    struct sim *sim = w->launch->sim;
    int device = w->launch->device;
    uint64_t bytes = argument(c, 0), limit = sim->devices[device].limits[LIMIT_HEAP];
    struct allocation *a = NULL;
    if (bytes <= limit && sim->memory.heap_used[device] <= limit - bytes)
        a = memory_allocate(&sim->memory, IN_DEVICE, FROM_KERNEL, device, bytes,
                            place_of_line(w->launch->program, c->step->in->line));
    sim->devices[device].heap_ran_out |= !a;
    return a ? a->base : 0;
}

static uint64_t run_free(const struct caller *c) {
    struct worker *w = worker_of(c->step);
    if (!in_fixed_order(w))
        return 0;
    uint64_t address = argument(c, 0);
    uint32_t line = c->step->in->line;
    struct allocation *a = memory_near(&w->launch->sim->memory, address);
    if (a && a->base == address && a->origin == FROM_KERNEL && !a->freed)
        allocation_release(w->launch->sim, a, place_of_line(w->launch->program, line));
    else if (address)
        ANNOUNCE(&c->step->warp->block->audience, bad_free, c->step, c->lane);
    return 0;
}

static uint64_t run_mark(const struct caller *c) {
    ANNOUNCE(&c->step->warp->block->audience, marked, c->step, c->lane, argument(c, 0));
    return 0;
}

bool run_builtin(const struct step *s, const struct call *call, const char *name) {
    uint64_t (*builtin)(const struct caller *) = !strcmp(name, "vprintf")          ? run_printf
                                                 : !strcmp(name, "__assertfail")   ? run_assert
                                                 : !strcmp(name, "malloc")         ? run_malloc
                                                 : !strcmp(name, "__warpsim_mark") ? run_mark
                                                 : !strcmp(name, "free")           ? run_free
                                                                                   : NULL;
    s->warp->block->executed += CALL_COST * count_lanes(s->mask);
    EACH_LANE (lane, builtin ? s->mask : 0) {
        if (worker_of(s)->stopped)
            break;
        uint64_t result = builtin(&(struct caller){s, call, lane});
        EACH (slice, call->results)
            memcpy(argument_of(s->frame, *slice, lane), &result, MIN(slice->bytes, sizeof result));
    }
    return builtin;
}
