// Reads the script that grader/checks/script.py writes: words, and the raw bytes of arrays.
#ifndef WARPLAB_SCRIPT_H
#define WARPLAB_SCRIPT_H

#include <stddef.h>

void script_open(const char *path);

// The next word, or "" at the end. It lasts until the next one is read.
const char *script_word(void);
long long script_number(void);

// The next line's text, after any blanks. It lasts as a word does.
const char *script_line(void);

// The bytes that follow the last word and one blank.
void script_bytes(void *to, size_t count);

#endif
