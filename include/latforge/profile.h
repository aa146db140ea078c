/* A profile counts and times this rank's kernels for as long as it exists, and changes no result. All calls
 * are local. See docs/compiling.md. */
#ifndef LATFORGE_PROFILE_H
#define LATFORGE_PROFILE_H

#include <latforge/context.h>

LF_BEGIN_DECLS

typedef struct lf_profile lf_profile;

typedef struct {
    const char *name;       /* of the variant */
    const char *expression; /* or "" */
    int64_t calls;
    double seconds, flops, bytes; /* of all calls; flops and bytes are 0 where they are not known */
    double gflops, gbs;
} lf_profile_entry;

/* Starts profiling the work that is queued from now on. A context has at most one profile; a second gives
 * LF_ERR_STATE. */
LF_API lf_status lf_profile_create(lf_context *context, lf_profile **profile);

/* Stops profiling, and frees the entries. NULL is allowed. */
LF_API void lf_profile_destroy(lf_profile *profile);

/* Waits for the kernels queued so far, and makes a table of `count` entries: one for each variant that has
 * run since the profile was made, the longest first. */
LF_API lf_status lf_profile_collect(lf_profile *profile, size_t *count);

/* An entry of the latest table, valid until the next. NULL past the end. */
LF_API const lf_profile_entry *lf_profile_get(const lf_profile *profile, size_t index);

LF_END_DECLS
#endif
