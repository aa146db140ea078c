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

/* Both visit the entries of this rank's disk cache. The second removes each first, and its `visit` may be
 * NULL. Other files in the folder are passed over, and kernels that are loaded stay so. */
LF_API lf_status lf_context_list_cache(lf_context *context, lf_cache_kind kinds, lf_cache_visitor *visit,
                                       void *data);
LF_API lf_status lf_context_clear_cache(lf_context *context, lf_cache_kind kinds, lf_cache_visitor *visit,
                                        void *data);

LF_END_DECLS
#endif
