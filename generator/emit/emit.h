/* Descriptor to source text: one self-contained unit that is both CUDA and C11. */
#ifndef LF_GENERATOR_EMIT_EMIT_H
#define LF_GENERATOR_EMIT_EMIT_H

#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

/* The choices of the tuner that are made at compile time. */
typedef struct {
    int form;
    int max_threads, min_blocks; /* launch bounds; no minimum if 0 */
} lf_build;

enum { LF_DEFAULT_MAX_THREADS = 256 };

/* The build of generated files, and of launches without tuning. */
static const lf_build lf_default_build = {0, LF_DEFAULT_MAX_THREADS, 0};

/* Source ends with this and a hash of all before it, as text that survives in a cubin. */
#define LF_FINGERPRINT "latforge source "

/* The entry point has the variant's name. `out` must be empty. */
lf_status lf_emit(lf_text *out, const lf_descriptor *d, lf_build build, lf_error *error);

#endif
