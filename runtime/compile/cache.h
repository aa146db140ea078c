/* A folder of checked blobs, found by key. Whatever is wrong with the folder or an entry, it is a miss. */
#ifndef LF_COMPILE_CACHE_H
#define LF_COMPILE_CACHE_H

#include "generator/base/text.h"

#include <sys/stat.h>

typedef struct lf_cache {
    int folder; /* an open descriptor, or -1 when there is no cache */
    lf_text path;
    bool write_failed;
} lf_cache;

/* Opens the folder, making it if need be. `path` may be NULL for the default. On false the cache is off,
 * every lookup misses, and `why` says why. */
bool lf_cache_open(lf_cache *cache, const char *path, lf_error *why);

/* Closes it, whether or not it could be opened. */
void lf_cache_close(lf_cache *cache);

/* Looks up the entry of `key`, and returns whether it was found and whole. `kind` is its file's extension.
 * `value` must be empty; a miss for want of memory sets its `failed`. */
bool lf_cache_get(const lf_cache *cache, const char *kind, const lf_text *key, lf_text *value);

/* Stores an entry. It returns false, with `why`, only for the first write that fails, so that the user is
 * warned once. */
bool lf_cache_put(lf_cache *cache, const char *kind, const lf_text *key, const lf_text *value, lf_error *why);

/* Whether `file` is the user's own regular file and starts as an entry does. If so it gives the file's
 * `info`, and its key unless the entry is cut short. `key` must be empty. */
bool lf_cache_inspect(const lf_cache *cache, const char *file, struct stat *info, lf_text *key);

/* Makes the folder and its parents, as far as it can. `path` is changed meanwhile. */
void lf_make_folders(char *path, mode_t mode);

#endif
