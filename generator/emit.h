/* Descriptor to source text: one self-contained unit that is both CUDA and C11. */
#ifndef LF_GENERATOR_EMIT_H
#define LF_GENERATOR_EMIT_H

#include "generator/descriptor.h"
#include "generator/text.h"

/* The choices of the tuner that are made at compile time. */
typedef struct {
    int form;
    int max_threads, min_blocks; /* launch bounds; no minimum if 0 */
} lf_build;

enum { LF_DEFAULT_MAX_THREADS = 256 };

/* The entry point has the variant's name. */
lf_status lf_emit(lf_text *out, const lf_descriptor *d, lf_build build, lf_error *error);

#endif
