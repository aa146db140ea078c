/* What is compiled for a variant: the unit for a lattice, in the builds that the tuner tries. */
#ifndef LF_COMPILE_BUILDS_H
#define LF_COMPILE_BUILDS_H

#include "generator/emit/emit.h"
#include "runtime/field/lattice.h"

enum { LF_MAX_BUILDS = 32 };

/* A variant on one lattice. */
typedef struct lf_unit {
    lf_lattice *lattice;
    const lf_descriptor *asked, *compiled;
} lf_unit;

static inline bool lf_build_equal(lf_build a, lf_build b)
{
    return a.form == b.form && a.max_threads == b.max_threads && a.min_blocks == b.min_blocks;
}

/* The descriptor that is compiled when `asked` runs on the lattice. */
lf_status lf_descriptor_specialise(lf_descriptor *d, const lf_descriptor *asked, const lf_lattice *lattice,
                                   bool on_gpu);

/* Lists the builds that the tuner tries: each form of the kernel, with each choice of launch bounds. Returns
 * their number. */
int lf_tuning_builds(const lf_descriptor *d, bool on_gpu, lf_build builds[LF_MAX_BUILDS]);

#endif
