/* Structs of parameters and reports, which start with their size so that they can grow. */
#ifndef LF_CORE_PARAMS_H
#define LF_CORE_PARAMS_H

#include "runtime/core/context.h"

/* Copies the caller's struct into ours, of `size` bytes, and zeroes the members that theirs is too old to
 * have. A NULL `from` gives all zeros. A size that no version has is refused, with `type` in the message. */
lf_status lf_params_import(lf_context *context, void *to, size_t size, const void *from, const char *type);

/* Zeroes our copy of a report, and checks the size of the caller's, which may be NULL. */
lf_status lf_params_start_report(lf_context *context, void *ours, size_t size, const void *theirs,
                                 const char *type);

/* Copies as much of our report as the caller's has room for, and leaves its size alone. `theirs` may be
 * NULL. */
void lf_params_export(void *theirs, const void *ours);

#endif
