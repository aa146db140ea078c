#include "runtime/core/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool lf_piece_write(int file, int64_t offset, lf_piece piece)
{
    for (size_t done = 0; done < piece.count;) {
        const ssize_t written =
            pwrite(file, (const char *)piece.bytes + done, piece.count - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

static const char *name_in_folder(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

bool lf_draft_open(lf_draft *draft, int folder, const char *path, lf_file_worth worth)
{
    *draft = (lf_draft){.folder = folder, .file = -1, .path = path, .worth = worth};
    /* The ending must not make a long name too long. */
    const char *name = name_in_folder(path);
    const int kept = (int)(name - path) + (int)strnlen(name, NAME_MAX - 24);
    /* Other threads, and processes of the same number on other nodes, may be writing the same file. */
    for (int attempt = 0; draft->file < 0; attempt++) {
        snprintf(draft->temporary, sizeof draft->temporary, "%.*s.%d-%d.part", kept, path, (int)getpid(),
                 attempt);
        draft->file = openat(folder, draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                             worth == LF_FILE_DURABLE ? 0666 : 0600);
        if (draft->file < 0 && (errno != EEXIST || attempt == 1000))
            return false;
    }
    /* A private file stays private. Some file systems have no permissions, so this may fail. */
    struct stat old;
    if (worth == LF_FILE_DURABLE && !fstatat(folder, path, &old, 0))
        fchmod(draft->file, (old.st_mode & 0777) | 0600);
    return true;
}

/* Makes the new name last through a power cut. Either file is whole, so a failure is no error. */
static void sync_folder(const lf_draft *draft)
{
    char name[sizeof draft->temporary];
    snprintf(name, sizeof name, "%s", draft->path);
    const int folder = openat(draft->folder, dirname(name), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    fsync(folder);
    close(folder);
}

bool lf_draft_close(lf_draft *draft, bool keep)
{
    keep = keep && (draft->worth == LF_FILE_DISPOSABLE || fsync(draft->file) == 0);
    keep = close(draft->file) == 0 && keep;
    if (keep && renameat(draft->folder, draft->temporary, draft->folder, draft->path) == 0) {
        if (draft->worth == LF_FILE_DURABLE)
            sync_folder(draft);
        return true;
    }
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
    int64_t offset = 0;
    for (int i = 0; ok && i < count; offset += (int64_t)pieces[i++].count)
        ok = lf_piece_write(draft.file, offset, pieces[i]);
    return lf_draft_close(&draft, ok);
}

const char *lf_special_file_name(mode_t mode)
{
    return S_ISDIR(mode)    ? "a directory"
           : S_ISFIFO(mode) ? "a pipe"
           : S_ISSOCK(mode) ? "a socket"
                            : "a device";
}

bool lf_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool stat_folder(const char *path, struct stat *folder)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return !stat(dirname(copy), folder);
}

bool lf_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (!stat(a, &first) && !stat(b, &second))
        return lf_same_inode(&first, &second);
    return strcmp(name_in_folder(a), name_in_folder(b)) == 0 && stat_folder(a, &first) &&
           stat_folder(b, &second) && lf_same_inode(&first, &second);
}

/* /dev/stdout leads to a regular file when the output is redirected. */
static bool links_to_standard_stream(const char *path)
{
    struct stat target, entry, stream;
    if (stat(path, &target) || lstat(path, &entry) || !S_ISLNK(entry.st_mode))
        return false;
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (!fstat(descriptor, &stream) && lf_same_inode(&stream, &target))
            return true;
    return false;
}

bool lf_file_is_stream(const char *path)
{
    struct stat target;
    return !stat(path, &target) &&
           (S_ISFIFO(target.st_mode) || S_ISCHR(target.st_mode) || links_to_standard_stream(path));
}

/* In a folder such as /tmp, only the file's owner or the folder's may rename over it. */
static bool is_held_by_another(const char *path, const struct stat *entry)
{
    struct stat folder;
    const uid_t user = geteuid();
    return user && entry->st_uid != user && stat_folder(path, &folder) && folder.st_mode & S_ISVTX &&
           folder.st_uid != user;
}

/* It must foresee all that would stop the renaming, which comes only after the long work. */
const char *lf_file_obstacle(const char *path)
{
    struct stat target, entry;
    if (lstat(path, &entry))
        return !*path ? "empty" : errno == ENAMETOOLONG ? "too long" : NULL;
    if (!stat(path, &target) && !S_ISREG(target.st_mode))
        return lf_special_file_name(target.st_mode);
    if (links_to_standard_stream(path))
        return "a link to a standard stream";
    if (is_held_by_another(path, &entry))
        return "another user's file in a sticky folder";
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) && errno == EACCES ? "a write-protected file" : NULL;
}
