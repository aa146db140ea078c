/* Writing a file all at once: readers see the old one or the new one, never a part. */
#ifndef LF_CORE_REPLACE_H
#define LF_CORE_REPLACE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const void *bytes;
    size_t count;
} lf_piece;

/* A disposable file is private to the user and may be lost in a power cut. A durable one is synced. */
typedef enum { LF_FILE_DISPOSABLE, LF_FILE_DURABLE } lf_file_worth;

/* `path` is relative to the open `folder`, which may be AT_FDCWD. False leaves the cause in errno. */
bool lf_file_replace(int folder, const char *path, const lf_piece *pieces, int count, lf_file_worth worth);

#endif
