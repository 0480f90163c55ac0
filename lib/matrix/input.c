#include "input.h"

#include "message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 16, DOS_END_OF_FILE = 0x1A };

bool input_fail(struct input *in, const char *format, ...) {
    if (!in->failed) {
        va_list arguments;
        va_start(arguments, format);
        matrix_error_set(in->error, in->path, in->number, format, arguments);
        va_end(arguments);
    }
    in->failed = true;
    return false;
}

// Notes the encoding and returns the length of the byte order mark.
static size_t read_byte_order_mark(struct input *in) {
    if (memcmp(in->head, "\xEF\xBB\xBF", 3) == 0)
        return 3;
    if (memcmp(in->head, "\xFF\xFE", 2) == 0)
        in->encoding = INPUT_UTF16_LITTLE;
    if (memcmp(in->head, "\xFE\xFF", 2) == 0)
        in->encoding = INPUT_UTF16_BIG;
    return in->encoding == INPUT_BYTES ? 0 : 2;
}

// Only a title can hold more than ASCII, so anything else may become a question mark.
static size_t narrow_utf16(char *data, size_t size, enum input_encoding encoding) {
    size_t low = encoding == INPUT_UTF16_BIG;
    for (size_t i = 0; i < size / 2; i++) {
        char c = data[2 * i + low];
        data[i] = (char)(data[2 * i + 1 - low] == 0 && !(c & 0x80) ? c : '?');
    }
    return size / 2;
}

static size_t unify_line_ends(struct input *in, char *data, size_t size) {
    if (!in->after_cr && !memchr(data, '\r', size))
        return size;
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        char c = data[i];
        if (c != '\n' || !in->after_cr)
            data[kept++] = (char)(c == '\r' ? '\n' : c);
        in->after_cr = c == '\r';
    }
    return kept;
}

// Moves the unread bytes to the front of the buffer and leaves room for a chunk after them.
static bool make_room(struct input *in) {
    in->filled -= in->next;
    if (in->next > 0)
        memmove(in->buffer, in->buffer + in->next, in->filled);
    in->next = 0;
    if (in->filled + CHUNK <= in->capacity)
        return true;
    size_t capacity = 2 * (in->filled + CHUNK);
    char *buffer = realloc(in->buffer, capacity);
    if (!buffer)
        return input_fail(in, "out of memory");
    in->buffer = buffer;
    in->capacity = capacity;
    return true;
}

static bool read_chunk(struct input *in) {
    if (!make_room(in))
        return false;
    char *data = in->buffer + in->filled;
    size_t size = fread(data, 1, CHUNK, in->file);
    if (ferror(in->file))
        return input_fail(in, "cannot read: %s", strerror(errno));
    in->at_end = size < CHUNK;
    if (in->head_length == 0) {
        in->head_length = size < sizeof in->head ? size : sizeof in->head;
        memcpy(in->head, data, in->head_length);
        size_t mark = read_byte_order_mark(in);
        size -= mark;
        memmove(data, data + mark, size);
    }
    if (in->encoding != INPUT_BYTES)
        size = narrow_utf16(data, size, in->encoding);
    in->filled += unify_line_ends(in, data, size);
    if (in->at_end && in->filled > 0 && in->buffer[in->filled - 1] == DOS_END_OF_FILE)
        in->filled--;
    return true;
}

bool input_open(struct input *in, const char *path, struct matrix_error *error) {
    *in = (struct input){.path = path, .error = error, .file = fopen(path, "rb")};
    if (!in->file)
        return input_fail(in, "cannot open: %s", strerror(errno));
    return read_chunk(in);
}

void input_close(struct input *in) {
    if (in->file)
        fclose(in->file);
    free(in->buffer);
}

bool input_next(struct input *in) {
    if (in->repeat) {
        in->repeat = false;
        return true;
    }
    for (size_t searched = 0; !in->failed; read_chunk(in)) {
        const char *start = in->buffer + in->next;
        size_t unread = in->filled - in->next;
        const char *end = memchr(start + searched, '\n', unread - searched);
        size_t length = end ? (size_t)(end - start) : unread;
        if (length > INPUT_MAX_LINE) {
            in->number++;
            return input_fail(in, "the line is longer than the limit of %d MiB",
                              INPUT_MAX_LINE >> 20);
        }
        if (end || in->at_end) {
            if (unread == 0)
                return false;
            in->line = (struct text){start, (int)length};
            in->terminated = end != NULL;
            in->next += length + in->terminated;
            in->number++;
            return true;
        }
        searched = unread;
    }
    return false;
}

bool input_next_nonblank(struct input *in) {
    while (input_next(in))
        if (text_trim(in->line).length > 0)
            return true;
    return false;
}

void input_put_back(struct input *in) {
    in->repeat = true;
}
