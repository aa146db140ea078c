/* Keeping the source of each build in a folder, for people to read. */
#ifndef LF_COMPILE_KEPT_SOURCE_H
#define LF_COMPILE_KEPT_SOURCE_H

#include "generator/emit/emit.h"

/* The last does nothing unless the context has a folder for source. */
lf_status lf_kept_source_open(lf_context *context);

void lf_kept_source_close(lf_context *context);

lf_status lf_kept_source_write(lf_context *context, const char *name, lf_build build, const char *source);

#endif
