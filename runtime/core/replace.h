/* Writing a file all at once: readers see the old one or the new one, never a part. */
#ifndef LF_CORE_REPLACE_H
#define LF_CORE_REPLACE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct {
    const void *bytes;
    size_t count;
} lf_piece;

/* Writes all of the piece at `offset` of an open file. False leaves the cause in errno. */
bool lf_piece_write(int file, int64_t offset, lf_piece piece);

/* A disposable file is private to the user and may be lost in a power cut. A durable one is synced. */
typedef enum { LF_FILE_DISPOSABLE, LF_FILE_DURABLE } lf_file_worth;

/* Replaces the file by the pieces, end to end. `path` is relative to the open `folder`, which may be
 * AT_FDCWD. False leaves the old file whole, and the cause in errno. */
bool lf_file_replace(int folder, const char *path, const lf_piece *pieces, int count, lf_file_worth worth);

/* For replacing a file in steps. A draft is a temporary file beside `path`, which is renamed once it is
 * complete. */
typedef struct {
    int folder, file;
    const char *path;
    lf_file_worth worth;
    char temporary[PATH_MAX + 32];
} lf_draft;

/* Creates the temporary file, open for writing. `path` must outlast the draft. False leaves the cause in
 * errno. */
bool lf_draft_open(lf_draft *draft, int folder, const char *path, lf_file_worth worth);

/* Closes the draft, and renames it to its path if it is to be kept, or else removes it. Returns whether the
 * path now has the new file; if it should have, errno says why not. */
bool lf_draft_close(lf_draft *draft, bool keep);

/* For a file that is not a regular one: "a directory", "a pipe" and so on. */
const char *lf_special_file_name(mode_t mode);

/* Whether two results of stat() describe one file. */
bool lf_same_inode(const struct stat *a, const struct stat *b);

/* Whether two paths lead to one file, or would once it is made. */
bool lf_same_file(const char *a, const char *b);
/* Whether `path` leads to a pipe, a terminal or the like, or is a link to a standard stream. */
bool lf_file_is_stream(const char *path);

/* Why no new file could take the place of `path`, as words such as "a directory"; or NULL if one can. */
const char *lf_file_obstacle(const char *path);

#endif
