/* The compiled kernels and the tunings on disk. See docs/compiling.md. */
#ifndef LATFORGE_CACHE_H
#define LATFORGE_CACHE_H

#include <latforge/context.h>

LF_BEGIN_DECLS

/* A set of kinds, so ALL is CODE | TUNING. */
typedef enum { LF_CACHED_CODE = 1, LF_CACHED_TUNING, LF_CACHED_ALL } lf_cache_kind;

typedef struct {
    const char *file; /* within the cache folder */
    lf_cache_kind kind;
    const char *name;   /* of the variant, or "policy"; "" if the entry is damaged */
    const char *detail; /* the compiler, or the lattice and the device that were tuned for */
    size_t bytes;
    int64_t modified; /* in seconds since 1970 */
} lf_cache_entry;

/* The entry and its texts last for the call only. */
typedef void lf_cache_visitor(const lf_cache_entry *entry, void *data);

/* Calls `visit` for each entry of those kinds in this rank's disk cache, in the order of their files' names.
 * Other files in the folder are ignored. LF_ERR_UNAVAILABLE if the context has no cache. Local. */
LF_API lf_status lf_context_list_cache(lf_context *context, lf_cache_kind kinds, lf_cache_visitor *visit,
                                       void *data);

/* Removes the entries of those kinds from this rank's disk cache, and calls `visit`, which may be NULL, after
 * each. Other files in the folder stay, and so do kernels that are loaded. LF_ERR_UNAVAILABLE if the context
 * has no cache, and LF_ERR_OUTPUT if an entry cannot be removed. Local. */
LF_API lf_status lf_context_clear_cache(lf_context *context, lf_cache_kind kinds, lf_cache_visitor *visit,
                                        void *data);

LF_END_DECLS
#endif
