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

/* The source that the library compiles: the templates, less what the variant does not use. The entry point
 * has the variant's name. `out` must be empty. */
lf_status lf_emit(lf_text *out, const lf_descriptor *d, lf_build build, lf_error *error);

/* The code that lf_emit() prunes. It takes a tenth of the time, and so serves as the cache's key. */
lf_status lf_emit_unpruned(lf_text *out, const lf_descriptor *d, lf_build build, lf_error *error);

typedef enum {
    LF_USED_CODE,      /* pruned, and without the SIMD packs of a CPU */
    LF_WHOLE_TEMPLATES /* nothing is left out, so that lint sees all */
} lf_unit_scope;

/* The source that `latforge gen` writes, of the default build and with a launcher. `out` must be empty. */
lf_status lf_emit_unit(lf_text *out, const lf_descriptor *d, lf_unit_scope scope, lf_error *error);

/* The header that goes with it. `out` must be empty. */
lf_status lf_emit_header(lf_text *out, const lf_descriptor *d, lf_error *error);

#define LF_FINGERPRINT "latforge source "

/* That, and a hash of the kernel's code. lf_emit_unit() ends with it, as text that survives in a cubin. */
typedef struct {
    char text[sizeof LF_FINGERPRINT + 16];
} lf_fingerprint;

/* It covers no path, so that a user's kernel can move once it is built. */
lf_status lf_emit_fingerprint(lf_fingerprint *fingerprint, const lf_descriptor *d, lf_error *error);

#endif
