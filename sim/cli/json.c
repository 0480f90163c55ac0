#include "cli/json.h"

#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static FILE *out;
static const char *path;
static char *draft; /* NULL when writing straight to a pipe or device */
static bool needs_comma;

static FILE *open_draft(void) {
    return fopen(draft ? draft : path, draft ? "wxe" : "we");
}

static _Noreturn void fail(int status) {
    int error = errno;
    if (draft && out)
        unlink(draft);
    die(status, "cannot write the report '%s': %s", path, strerror(error));
}

/* False for a pipe or device that can be written to, which must be opened only once. */
static bool aim_at(const char *name) {
    struct stat info;
    path = name;
    out = NULL;
    free(draft);
    draft = lstat(path, &info) || S_ISREG(info.st_mode) ? xformat("%s.%d.part", path, (int)getpid())
                                                        : NULL;
    return draft || S_ISDIR(info.st_mode) || access(path, W_OK);
}

void json_open(const char *name) {
    aim_at(name);
    needs_comma = false;
    out = open_draft();
    if (!out)
        fail(1);
}

void json_close(void) {
    if (fclose(out) || (draft && rename(draft, path)))
        fail(1);
}

void json_probe(const char *name) {
    if (!aim_at(name))
        return;
    FILE *probe = open_draft();
    if (!probe)
        fail(STATUS_USAGE);
    fclose(probe);
    if (draft)
        unlink(draft);
}

/* 0 if the bytes are not a character. */
static size_t utf8_length(const unsigned char *s) {
    size_t length = *s >= 0xf5 || *s < 0xc2 ? 0 : 2 + (*s >= 0xe0) + (*s >= 0xf0);
    for (size_t i = 1; i < length; i++)
        if ((s[i] & 0xc0) != 0x80)
            return 0;
    bool out_of_range = (*s == 0xe0 && s[1] < 0xa0) || (*s == 0xed && s[1] >= 0xa0) ||
                        (*s == 0xf0 && s[1] < 0x90) || (*s == 0xf4 && s[1] >= 0x90);
    return out_of_range ? 0 : length;
}

/* Starts a value, which has no key inside an array. */
static void key(const char *name) {
    fputs(needs_comma ? ", " : "", out);
    if (name)
        fprintf(out, "\"%s\": ", name);
    needs_comma = true;
}

void json_text(const char *name, const char *value) {
    key(name);
    fputc('"', out);
    for (const unsigned char *s = (const unsigned char *)value; *s;) {
        size_t length = *s >= 0x80 ? utf8_length(s) : *s >= ' ' && *s != '"' && *s != '\\';
        if (length)
            fwrite(s, 1, length, out);
        else
            fprintf(out, "\\u%04x", *s >= 0x80 ? 0xfffd : *s);
        s += MAX(length, 1);
    }
    fputc('"', out);
}

void json_number(const char *name, int64_t value) {
    key(name);
    fprintf(out, "%" PRId64, value);
}

void json_real(const char *name, double value) {
    key(name);
    if (isfinite(value))
        fprintf(out, "%.12g", value);
    else
        fputs("null", out);
}

void json_word(const char *name, const char *value) {
    key(name);
    fputs(value, out);
}

void json_begin(const char *name, const char *bracket) {
    json_word(name, bracket);
    needs_comma = false;
}

void json_end(const char *bracket) {
    fputs(bracket, out);
    needs_comma = true;
}
