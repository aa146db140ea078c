/* Listing and clearing the disk cache. The folder may hold other files, and those are never touched. */
#ifndef LF_COMPILE_CACHE_ENTRIES_H
#define LF_COMPILE_CACHE_ENTRIES_H

#include "generator/base/text.h"

#include <latforge/context.h>

/* Puts an entry in the disk cache, and warns if that fails. */
void lf_context_cache_put(lf_context *context, const char *kind, const lf_text *key, const lf_text *value);

#endif
