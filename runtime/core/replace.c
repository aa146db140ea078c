#include "runtime/core/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static bool write_all(int file, lf_piece piece)
{
    for (size_t done = 0; done < piece.count;) {
        const ssize_t written = write(file, (const char *)piece.bytes + done, piece.count - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool lf_file_replace(int folder, const char *path, const lf_piece *pieces, int count, lf_file_worth worth)
{
    char temporary[PATH_MAX + 32];
    int file = -1;
    /* Other threads, and processes of the same number on other nodes, may be writing the same file. */
    for (int attempt = 0; file < 0; attempt++) {
        snprintf(temporary, sizeof temporary, "%s.%d-%d.part", path, (int)getpid(), attempt);
        file = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      worth == LF_FILE_DURABLE ? 0666 : 0600);
        if (file < 0 && (errno != EEXIST || attempt == 1000))
            return false;
    }
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = write_all(file, pieces[i]);
    ok = ok && (worth == LF_FILE_DISPOSABLE || fsync(file) == 0);
    ok = close(file) == 0 && ok;
    if (ok && renameat(folder, temporary, folder, path) == 0)
        return true;
    const int cause = errno;
    unlinkat(folder, temporary, 0);
    errno = cause;
    return false;
}
