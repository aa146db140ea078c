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

/* False leaves the cause in errno. */
bool lf_piece_write(int file, int64_t offset, lf_piece piece);

/* A disposable file is private to the user and may be lost in a power cut. A durable one is synced. */
typedef enum { LF_FILE_DISPOSABLE, LF_FILE_DURABLE } lf_file_worth;

/* `path` is relative to the open `folder`, which may be AT_FDCWD. False leaves the cause in errno. */
bool lf_file_replace(int folder, const char *path, const lf_piece *pieces, int count, lf_file_worth worth);

/* The same in steps. A draft is a temporary file beside `path`, which takes its place if it is to be kept. */
typedef struct {
    int folder, file;
    const char *path;
    lf_file_worth worth;
    char temporary[PATH_MAX + 32];
} lf_draft;

bool lf_draft_open(lf_draft *draft, int folder, const char *path, lf_file_worth worth);
bool lf_draft_close(lf_draft *draft, bool keep);

/* For a file that is not a regular one: "a directory", "a pipe" and so on. */
const char *lf_special_file_name(mode_t mode);
bool lf_same_inode(const struct stat *a, const struct stat *b);
/* Whether two paths lead to one file, or would once it is made. */
bool lf_same_file(const char *a, const char *b);
/* Whether `path` leads to a pipe, a terminal or the like, or is a link to a standard stream. */
bool lf_file_is_stream(const char *path);
/* What `path` is, if no file may take its place; else NULL. */
const char *lf_file_obstacle(const char *path);

#endif
