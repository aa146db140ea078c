/* Compiled code: in memory, in the disk cache, made afresh, or built ahead of time. */
#ifndef LF_COMPILE_PROGRAM_H
#define LF_COMPILE_PROGRAM_H

#include "generator/base/error.h"
#include "generator/base/text.h"
#include "generator/emit/emit.h"
#include "runtime/backend/backend.h"
#include "runtime/compile/builds.h"

/* Gives a loaded module for each build, compiling those that no cache has. If one has to be compiled,
 * so are all that the context's foresight names. The modules last as long as the context. Collective, unless
 * all are loaded already. */
lf_status lf_programs_get(const lf_unit *unit, const lf_build *builds, int count, const lf_module **modules);

/* Appends the build's cache key, which is all that decides its code: the source before it is pruned, a
 * NUL, the compiler's identity, and our version. */
lf_status lf_program_key(const char *compiler, const lf_descriptor *d, lf_build build, lf_text *key,
                         lf_error *error);

/* Fills in the job's source, if it is needed or the context keeps sources, and in that case writes it out. */
lf_status lf_program_source(lf_context *context, const lf_descriptor *d, lf_build build, lf_compilation *job);

/* Unloads all of the context's modules. */
void lf_programs_free(lf_context *context);

#endif
