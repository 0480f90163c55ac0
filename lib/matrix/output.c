#define _GNU_SOURCE 1 // for O_TMPFILE
#include "output.h"

#include "message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_NAME_TRIES = 1000, NEW_FILE_MODE = 0666 };

static void discard(struct output *out) {
    if (out->fd >= 0)
        close(out->fd);
    if (out->temporary[0])
        unlink(out->temporary);
}

__attribute__((format(printf, 2, 3))) static bool fail(struct output *out, const char *format,
                                                       ...) {
    va_list arguments;
    va_start(arguments, format);
    matrix_error_set(out->error, out->path, 0, format, arguments);
    va_end(arguments);
    discard(out);
    return false;
}

static bool fail_with(struct output *out, int code) {
    return fail(out, "cannot write: %s", strerror(code));
}

// Standard output or error if that is this very file, as with /dev/stdout; otherwise -1.
static int standard_stream(const struct stat *file) {
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat stream;
        if (fstat(fd, &stream) == 0 && stream.st_dev == file->st_dev &&
            stream.st_ino == file->st_ino)
            return fd;
    }
    return -1;
}

// Renaming onto a link would replace the link. realpath will not do, as the file may not exist.
static bool find_target(struct output *out) {
    char link[OUTPUT_PATH_BYTES];
    const char *name = out->path;
    size_t kept = 0;
    for (int links = 0; links <= MAX_LINKS; links++) {
        size_t room = sizeof out->target - kept;
        if ((size_t)snprintf(out->target + kept, room, "%s", name) >= room)
            return fail_with(out, ENAMETOOLONG);
        const char *slash = strrchr(out->target, '/');
        int folder = slash ? (int)(slash + 1 - out->target) : 0;
        ssize_t length = readlink(out->target, link, sizeof link - 1);
        if (length < 0) {
            snprintf(out->folder, sizeof out->folder, "%.*s", slash ? folder : 2,
                     slash ? out->target : "./");
            return true;
        }
        link[length] = '\0';
        name = link;
        kept = link[0] == '/' ? 0 : (size_t)folder;
    }
    return fail_with(out, ELOOP);
}

// Gives the open file an unused name beside the target, or creates it there if none is open.
static bool name_temporary(struct output *out) {
    char open_file[40];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", out->fd);
    for (int attempt = 0; attempt < MAX_NAME_TRIES; attempt++) {
        snprintf(out->temporary, sizeof out->temporary, "%s.matrix-%ld-%d.tmp", out->folder,
                 (long)getpid(), attempt);
        if (out->fd >= 0) {
            if (linkat(AT_FDCWD, open_file, AT_FDCWD, out->temporary, AT_SYMLINK_FOLLOW) == 0)
                return true;
        } else {
            out->fd = open(out->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
            if (out->fd >= 0)
                return true;
        }
        if (errno != EEXIST)
            break;
    }
    out->temporary[0] = '\0';
    return false;
}

// A file without a name vanishes even if the program is killed, but not every system has them.
static bool create_temporary(struct output *out, const struct stat *old) {
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0)
        out->fd = open(out->folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE);
#endif
    if (out->fd < 0 && !name_temporary(out))
        return fail(out, "cannot create a file in its folder: %s", strerror(errno));
    if (out->replaces) {
        // Only root may keep another's ownership, and some file systems know no modes.
        bool owner_kept = fchown(out->fd, old->st_uid, old->st_gid) == 0 ||
                          fchown(out->fd, (uid_t)-1, old->st_gid) == 0;
        fchmod(out->fd, old->st_mode & (owner_kept ? 0777U : 0707U));
    }
    return true;
}

// Does all that opening takes, except to open a device or a pipe, whose other end would notice.
static bool prepare(struct output *out, const char *path, struct matrix_error *error,
                    struct stat *old) {
    *out = (struct output){.path = path, .error = error, .fd = -1};
    if (path[0] == '\0')
        return fail(out, "the output's name is empty");
    out->replaces = stat(path, old) == 0;
    if (!out->replaces && errno != ENOENT)
        return fail_with(out, errno);
    if (out->replaces) {
        if (S_ISDIR(old->st_mode))
            return fail_with(out, EISDIR);
        bool is_stream = standard_stream(old) >= 0;
        if (!is_stream && access(path, W_OK) != 0)
            return fail_with(out, errno);
        out->direct = is_stream || !S_ISREG(old->st_mode);
    }
    return out->direct || (find_target(out) && create_temporary(out, old));
}

bool matrix_can_write(const char *path, struct matrix_error *error) {
    struct output out;
    struct stat old = {0};
    if (!prepare(&out, path, error, &old))
        return false;
    discard(&out);
    return true;
}

bool output_open(struct output *out, const char *path, struct matrix_error *error) {
    struct stat old = {0};
    if (!prepare(out, path, error, &old))
        return false;
    if (out->direct) {
        int stream = standard_stream(&old);
        if (stream >= 0)
            fflush(NULL); // what the program has printed comes first
        out->fd = stream >= 0 ? dup(stream) : open(path, O_WRONLY | O_CLOEXEC);
    }
    return out->fd >= 0 || fail_with(out, errno);
}

static void flush(struct output *out) {
    for (size_t done = 0; done < out->used && out->write_error == 0;) {
        ssize_t written = write(out->fd, out->buffer + done, out->used - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            out->write_error = written == 0 ? EIO : errno;
    }
    out->used = 0;
}

char *output_space(struct output *out, size_t size) {
    if (out->used + size > sizeof out->buffer)
        flush(out);
    out->used += size;
    return out->buffer + out->used - size;
}

bool output_finish(struct output *out) {
    flush(out);
    if (out->write_error != 0)
        return fail_with(out, out->write_error);
    if (!out->direct) {
        // Waiting for the disk is worth it only where a power cut could cost an older file.
        if (out->replaces && fsync(out->fd) != 0 && errno != EINVAL)
            return fail_with(out, errno);
        if (!out->temporary[0] && !name_temporary(out))
            return fail_with(out, errno);
    }
    int closed = close(out->fd);
    out->fd = -1;
    if (closed != 0 || (!out->direct && rename(out->temporary, out->target) != 0))
        return fail_with(out, errno);
    return true;
}
