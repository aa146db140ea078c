#include "runtime/compile/builds.h"

#include "generator/spec/canonical.h"

#include <string.h>

/* From no limit on registers down to 64 a thread. */
static const struct {
    int max_threads, min_blocks, registers;
} bounds[] = {{LF_DEFAULT_MAX_THREADS, 0, 255},
              {256, 1, 255},
              {128, 3, 168},
              {128, 4, 128},
              {256, 2, 128},
              {128, 5, 96},
              {256, 3, 80},
              {256, 4, 64}};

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

/* The last of the bounds that leaves room for the kernel's live reals, or else the loosest. */
static int tightest_bounds(const lf_descriptor *d)
{
    const int words = d->in_double || lf_descriptor_precision(d) == LF_DOUBLE ? 2 : 1;
    int choice = 1;
    while (choice + 1 < LF_COUNT(bounds) && bounds[choice + 1].registers / words >= d->live_reals)
        choice++;
    return choice;
}

/* Where a block must be larger than those bounds have it, there are fewer blocks. */
static lf_build build_within(int choice, int form, int least_block)
{
    const int threads = bounds[choice].max_threads, blocks = bounds[choice].min_blocks;
    return least_block > threads ? (lf_build){form, least_block, threads * blocks / least_block}
                                 : (lf_build){form, threads, blocks};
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
            if (!has_choice || d->live_reals <= 0 || i == tightest_bounds(d))
                builds[count++] = build_within(i, form, d->live_reals > 0 ? threads : 1);
    }
    return count;
}
