#include "runtime/core/replace.h"

#include <errno.h>
#include <fcntl.h>

#include <stdio.h>
#include <unistd.h>

bool lf_draft_append(const lf_draft *draft, lf_piece piece)
{
    for (size_t done = 0; done < piece.count;) {
        const ssize_t written = write(draft->file, (const char *)piece.bytes + done, piece.count - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool lf_draft_open(lf_draft *draft, int folder, const char *path, lf_file_worth worth)
{
    *draft = (lf_draft){.folder = folder, .file = -1, .path = path, .worth = worth};
    /* Other threads, and processes of the same number on other nodes, may be writing the same file. */
    for (int attempt = 0; draft->file < 0; attempt++) {
        snprintf(draft->temporary, sizeof draft->temporary, "%s.%d-%d.part", path, (int)getpid(), attempt);
        draft->file = openat(folder, draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                             worth == LF_FILE_DURABLE ? 0666 : 0600);
        if (draft->file < 0 && (errno != EEXIST || attempt == 1000))
            return false;
    }
    return true;
}

bool lf_draft_close(lf_draft *draft, bool keep)
{
    keep = keep && (draft->worth == LF_FILE_DISPOSABLE || fsync(draft->file) == 0);
    keep = close(draft->file) == 0 && keep;
    if (keep && renameat(draft->folder, draft->temporary, draft->folder, draft->path) == 0)
        return true;
    const int cause = errno;
    unlinkat(draft->folder, draft->temporary, 0);
    errno = cause;
    return false;
}

bool lf_file_replace(int folder, const char *path, const lf_piece *pieces, int count, lf_file_worth worth)
{
    lf_draft draft;
    if (!lf_draft_open(&draft, folder, path, worth))
        return false;
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = lf_draft_append(&draft, pieces[i]);
    return lf_draft_close(&draft, ok);
}

const char *lf_special_file_name(mode_t mode)
{
    return S_ISDIR(mode)    ? "a directory"
           : S_ISFIFO(mode) ? "a pipe"
           : S_ISSOCK(mode) ? "a socket"
                            : "a device";
}

const char *lf_file_obstacle(const char *path)
{
    struct stat target, entry, stream;
    if (stat(path, &target) || lstat(path, &entry))
        return *path ? NULL : "empty";
    if (!S_ISREG(target.st_mode))
        return lf_special_file_name(target.st_mode);
    /* /dev/stdout leads to a regular file when the output is redirected. */
    for (int descriptor = 0; S_ISLNK(entry.st_mode) && descriptor <= STDERR_FILENO; descriptor++)
        if (!fstat(descriptor, &stream) && stream.st_dev == target.st_dev && stream.st_ino == target.st_ino)
            return "a link to a standard stream";
    return NULL;
}
