#include "script.h"

#include <stdio.h>
#include <stdlib.h>

#include "lab.h"

static FILE *script;
static char text[1024];

void script_open(const char *path) {
    script = fopen(path, "rb");
    if (!script)
        lab_fail(EXIT_FAILURE, "cannot read the script %s", path);
}

const char *script_word(void) {
    return fscanf(script, "%1023s", text) == 1 ? text : "";
}

long long script_number(void) {
    return strtoll(script_word(), NULL, 10);
}

const char *script_line(void) {
    return fscanf(script, " %1023[^\n]%*[^\n]", text) == 1 ? text : "";
}

void script_bytes(void *to, size_t count) {
    if (fgetc(script) != ' ' || fread(to, 1, count, script) != count)
        lab_fail(EXIT_FAILURE, "the script is cut short");
}
