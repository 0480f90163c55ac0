/* Writes one JSON file at a time. An existing file is replaced only once the new one is complete.
 */
#ifndef WARPSIM_CLI_JSON_H
#define WARPSIM_CLI_JSON_H

#include <stdint.h>

/* Refuses a bad path, so call it before the program runs. */
void json_probe(const char *path);
void json_open(const char *path);
void json_close(void);

/* Inside an array, `name` is NULL. */
void json_text(const char *name, const char *value);
void json_number(const char *name, int64_t value);
/* What is not finite is null. */
void json_real(const char *name, double value);
void json_word(const char *name, const char *value);
void json_begin(const char *name, const char *bracket);
void json_end(const char *bracket);

#define JSON_OBJECTS(name, item, list, ...)                                                        \
    do {                                                                                           \
        json_begin(name, "[");                                                                     \
        EACH (item, list) {                                                                        \
            json_begin(NULL, "\n {");                                                              \
            __VA_ARGS__;                                                                           \
            json_end("}");                                                                         \
        }                                                                                          \
        json_end("]");                                                                             \
    } while (0)

#endif
