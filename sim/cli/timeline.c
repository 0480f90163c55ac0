/* --timeline: the modelled launches and copies in the Trace Event Format, which Perfetto opens. A
 * device is a process there, and a stream a thread. */
#include "cli/advice.h"
#include "cli/cli.h"
#include "cli/json.h"

static void begin_event(const char *phase, int device, uint32_t stream, const char *name) {
    json_begin(NULL, "\n {");
    json_text("ph", phase);
    json_number("pid", device + 1);
    json_number("tid", stream + 1); /* 0 is special to the viewer */
    json_text("name", name);
}

static void name_row(const char *what, int device, uint32_t stream, char *name) {
    begin_event("M", device, stream, what);
    json_begin("args", "{");
    json_text("name", name);
    json_end("}}");
    free(name);
}

/* Leaves the event's "args" open. */
static void begin_span(const struct log *log, struct map *named, int device, uint32_t stream,
                       char *name, struct span span) {
    if (!(*map_at(named, (uint64_t)device << 32 | stream))++) {
        name_row("process_name", device, stream,
                 xformat("GPU %d, modelled: %s", device, log->card->name));
        name_row("thread_name", device, stream,
                 stream ? xformat("stream %u", stream) : xformat("default stream"));
    }
    begin_event("X", device, stream, name);
    json_real("ts", 1e6 * span.start);
    json_real("dur", 1e6 * (span.end - span.start));
    json_begin("args", "{");
    free(name);
}

void timeline_write(struct log *log, const char *path) {
    struct map named = {0};
    json_open(path);
    json_begin(NULL, "{");
    json_begin("traceEvents", "[");
    EACH (launch, log->launches) {
        const struct launch_record *r = &launch->record;
        begin_span(log, &named, r->device, r->stream, kernel_name(log_text(log, r->kernel)),
                   r->time.span);
        json_text("bound", bound_name(r->time.bound));
        json_real("occupancy", r->time.occupancy);
        json_end("}}");
    }
    EACH (copy, log->copies) {
        const struct copy_record *r = &copy->record;
        begin_span(log, &named, r->device, r->stream,
                   xformat("copy: %s to %s", residence_name(r->from), residence_name(r->to)),
                   r->span);
        json_number("bytes", (int64_t)r->bytes);
        json_end("}}");
    }
    json_end("]}\n");
    json_close();
    map_free(&named);
}
