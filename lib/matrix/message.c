#include "message.h"

#include <stdio.h>
#include <string.h>

enum { PATH_ROOM = 600 };

void matrix_error_set(struct matrix_error *error, const char *path, long line, const char *format,
                      va_list arguments) {
    // A very long path loses its start rather than crowd out the cause.
    size_t length = strlen(path);
    const char *dots = length > PATH_ROOM ? "..." : "";
    const char *shown = length > PATH_ROOM ? path + length - PATH_ROOM : path;

    char *text = error->message;
    size_t room = sizeof error->message;
    int used = line > 0 ? snprintf(text, room, "%s%s:%ld: ", dots, shown, line)
                        : snprintf(text, room, "%s%s: ", dots, shown);
    vsnprintf(text + used, room - (size_t)used, format, arguments);
    for (; *text; text++)
        if ((unsigned char)*text < ' ')
            *text = '?';
}
