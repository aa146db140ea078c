#include "runtime/compile/builds.h"

#include "generator/spec/canonical.h"

#include <math.h>
#include <string.h>

/* From no limit on registers down to 64 a thread. Two of them only change the compiler's habits, or the
 * sizes of block, at a limit that another has too. */
static const struct {
    int max_threads, min_blocks, registers;
    bool repeats_limit;
} bounds[] = {{LF_DEFAULT_MAX_THREADS, 0, 255, true},
              {256, 1, 255, false},
              {128, 3, 168, false},
              {128, 4, 128, true},
              {256, 2, 128, false},
              {128, 5, 96, false},
              {256, 3, 80, false},
              {256, 4, 64, false}};

/* Constant extents turn a stencil's divisions into shifts and multiplies. A CPU gains little from that, and
 * other kernels nothing, so those are compiled once for all lattices. */
lf_status lf_descriptor_specialise(lf_descriptor *d, const lf_descriptor *asked, const lf_lattice *lattice,
                                   bool on_gpu)
{
    *d = *asked;
    /* The parity is an argument of the launch, so one compiled unit serves both. */
    d->stated_parity = d->usual_parity;
    const bool is_stencil = lf_descriptor_reach(d);
    if (d->variant.dims[0] || (on_gpu && is_stencil && !d->any_extents))
        memcpy(d->variant.dims, lattice->part.extent, sizeof d->variant.dims);
    /* A stencil with its extents built in would take an extended part for the whole lattice. */
    if (is_stencil && lf_lattice_is_extended(lattice))
        memset(d->variant.dims, 0, sizeof d->variant.dims);
    lf_descriptor_divide(d, lattice->part.divided);
    return lf_descriptor_name_uniquely(d, &lattice->context->error);
}

/* A kernel that says how many reals it holds is a large one, whose builds take most of a first run's time. */
static bool is_worth_building(const lf_descriptor *d, int choice)
{
    const int needed =
        (int)fmin(d->live_reals, 255) * (d->in_double || lf_descriptor_precision(d) == LF_DOUBLE ? 2 : 1);
    return d->live_reals <= 0 || (!bounds[choice].repeats_limit &&
                                  (bounds[choice].registers >= needed || bounds[choice].registers == 255));
}

int lf_tuning_builds(const lf_descriptor *d, bool on_gpu, lf_build builds[LF_MAX_BUILDS])
{
    int count = 0;
    for (int form = 0; form < d->variant.form_count; form++) {
        const int threads = d->forms[form].lanes * d->forms[form].roles;
        const bool is_large = on_gpu && threads > LF_DEFAULT_MAX_THREADS;
        for (int blocks = 1; is_large && blocks <= 2; blocks++)
            builds[count++] = (lf_build){form, threads, blocks};
        const bool has_choice = on_gpu && d->tune_launch_bounds;
        for (int i = 0; !is_large && i < (has_choice ? LF_COUNT(bounds) : 1); i++)
            if (!has_choice || is_worth_building(d, i))
                builds[count++] = (lf_build){form, bounds[i].max_threads, bounds[i].min_blocks};
    }
    return count;
}
