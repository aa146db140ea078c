/* Device scalars: numbers that stay on the device between launches. One launch leaves its sums there and a
 * later one reads them, and the host waits for neither. See docs/kernels.md. */
#ifndef LATFORGE_SCALARS_H
#define LATFORGE_SCALARS_H

#include <latforge/context.h>

LF_BEGIN_DECLS

/* An array of doubles, the same on every rank. A complex number takes two, the real part first. */
typedef struct lf_scalars lf_scalars;

/* Makes an array of `count` zeros, which lasts until it or its context is destroyed. Collective. */
LF_API lf_status lf_scalars_create(lf_context *context, size_t count, lf_scalars **scalars);

/* Waits for queued work, and frees the array. NULL is allowed. */
LF_API void lf_scalars_destroy(lf_scalars *scalars);

/* Sets the `count` doubles from place `at` on, after the work on the context's stream, and waits for that.
 * Collective: ranks that give different values get LF_ERR_RANKS. */
LF_API lf_status lf_scalars_load(lf_scalars *scalars, size_t at, const double *values, size_t count);

/* Waits for the work on all streams, and gives the `count` doubles from place `at` on. Collective. */
LF_API lf_status lf_scalars_save(const lf_scalars *scalars, size_t at, double *values, size_t count);

LF_END_DECLS
#endif
