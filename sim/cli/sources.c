/* The text of source files. An OpenCL program is a string in no file, so the library sends it. */
#include "cli/cli.h"

#include <sys/stat.h>

static struct map sent; /* from a name's hash to the text */

void source_keep(const char *record, size_t bytes) {
    char *name = xstrndup(record, bytes);
    size_t length = strcspn(name, "\n");
    *map_at(&sent, hash_bytes(name, length)) = (uintptr_t)(name + length + !!name[length]);
}

FILE *source_open(const char *file) {
    char *text = (char *)map_get(&sent, hash_bytes(file, strlen(file)));
    if (text)
        return fmemopen(text, strlen(text), "r");
    struct stat info;
    return stat(file, &info) || !S_ISREG(info.st_mode) ? NULL : fopen(file, "r");
}
