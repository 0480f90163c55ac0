/* Keeps the library's records. They come from inside the user's program, so each is checked. */
#include "cli/cli.h"

enum { MAX_ENTRIES = 1 << 18, MAX_FINDINGS = 1000 };

#define TAKE(variable)                                                                             \
    if (bytes != sizeof(variable))                                                                 \
        return false;                                                                              \
    memcpy(&(variable), record, sizeof(variable))
#define KEEP(list, entry)                                                                          \
    if ((list).count < MAX_ENTRIES)                                                                \
        PUSH(list, entry);                                                                         \
    else                                                                                           \
        log->dropped++
#define TERMINATE(text) ((text)[sizeof(text) - 1] = 0)

const char *kind_name(enum kind kind) {
#define KIND_NAME(name, text) text,
    static const char *const names[] = {KINDS(KIND_NAME)};
    return names[kind];
}

static bool add_finding(struct log *log, const void *record, size_t bytes) {
    struct finding f;
    TAKE(f);
    if (f.kind >= KIND_COUNT || f.related_count > MAX_RELATED)
        return false;
    TERMINATE(f.message), TERMINATE(f.fix);
    for (size_t i = 0; i < MAX_RELATED; i++)
        TERMINATE(f.related[i].note);
    /* Different call stacks can end at the same line. */
    struct source source = source_of(log, f.place);
    uint64_t key = hash_bytes(source.file, strlen(source.file)) + source.line * KIND_COUNT + f.kind;
    uint64_t *seen = map_at(&log->findings_seen, key);
    if (!*seen && log->findings.count < MAX_FINDINGS)
        PUSH(log->findings, f);
    *seen = 1;
    return true;
}

static bool add_lines(struct log *log, const char *record, size_t bytes) {
    struct line_record line;
    for (size_t at = 0; at + sizeof line <= bytes; at += sizeof line) {
        memcpy(&line, record + at, sizeof line);
        struct line_record *total =
            KEYED(log->lines, &log->line_numbers, (uint64_t)line.file << 32 | line.line,
                  (struct line_record){.file = line.file, .line = line.line});
        counts_add(&total->counts, &line.counts);
    }
    return bytes % sizeof line == 0;
}

static bool add_event(struct log *log, enum record_type type, const void *record, size_t bytes) {
    log->seq++;
    if (type == RECORD_LAUNCH) {
        struct logged_launch launch = {.seq = log->seq};
        TAKE(launch.record);
        if (launch.record.time.bound >= BOUND_COUNT || launch.record.time.cap >= CAP_COUNT)
            return false;
        KEEP(log->launches, launch);
    } else if (type == RECORD_COPY) {
        struct logged_copy copy = {.seq = log->seq};
        TAKE(copy.record);
        if (copy.record.from >= RESIDENCE_COUNT || copy.record.to >= RESIDENCE_COUNT)
            return false;
        KEEP(log->copies, copy);
    } else if (type == RECORD_CALL) {
        struct logged_call call = {.seq = log->seq};
        TAKE(call.record);
        KEEP(log->calls, call);
    } else {
        struct logged_mark mark = {.seq = log->seq};
        TAKE(mark.name);
        KEEP(log->marks, mark);
    }
    return true;
}

bool log_add(struct log *log, enum record_type type, const void *record, size_t bytes) {
    switch (type) {
    case RECORD_TEXT:
        PUSH(log->texts, xstrndup(record, bytes));
        return true;
    case RECORD_SOURCE:
        source_keep(record, bytes);
        return true;
    case RECORD_SITE: {
        struct site site = {0};
        TAKE(site.record);
        site.record.depth = MIN(site.record.depth, SITE_DEPTH);
        PUSH(log->sites, site);
        return log->sites.count <= MAX_SITES;
    }
    case RECORD_FINDING:
        return add_finding(log, record, bytes);
    case RECORD_LINES:
        return add_lines(log, record, bytes);
    case RECORD_PROFILE: {
        struct profile_record profile;
        TAKE(profile);
        if (log->launches.count && LAST(log->launches).seq == log->seq &&
            !LAST(log->launches).profile)
            LAST(log->launches).profile = xcopy(&profile, sizeof profile);
        return true;
    }
    case RECORD_ACCESS: {
        struct logged_access access = {.launch = log->seq};
        TAKE(access.record);
        KEEP(log->accesses, access);
        return true;
    }
    default:
        return type <= RECORD_MARK && add_event(log, type, record, bytes);
    }
}
