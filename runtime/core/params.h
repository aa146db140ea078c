/* Structs of parameters and reports, which start with their size so that they can grow. */
#ifndef LF_CORE_PARAMS_H
#define LF_CORE_PARAMS_H

#include "runtime/core/context.h"

/* Copies a growable struct in from the caller. A NULL `from` gives all defaults. */
lf_status lf_params_import(lf_context *context, void *to, size_t size, const void *from, const char *type);

/* Zeroes our copy of a report and checks the size of the caller's, which may be NULL; then copies it out. */
lf_status lf_params_start_report(lf_context *context, void *ours, size_t size, const void *theirs,
                                 const char *type);

void lf_params_export(void *theirs, const void *ours);

#endif
