/* Keeping the source of each build in a folder, for people to read. */
#ifndef LF_COMPILE_KEPT_SOURCE_H
#define LF_COMPILE_KEPT_SOURCE_H

#include "generator/emit/emit.h"

/* Makes and opens the folder that the context's parameters or LATFORGE_SOURCE_DIR name, if any, on the first
 * rank. */
lf_status lf_kept_source_open(lf_context *context);

/* Closes the folder, if there is one. */
void lf_kept_source_close(lf_context *context);

/* Writes the source of one build of the variant `name` as a .cu file. It does nothing if no folder is
 * open. */
lf_status lf_kept_source_write(lf_context *context, const char *name, lf_build build, const char *source);

#endif
