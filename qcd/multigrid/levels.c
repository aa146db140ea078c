#include "qcd/multigrid/levels.h"

#include "launchers.h"
#include "qcd/multigrid/cycle.h"
#include "qcd/multigrid/galerkin.h"
#include "qcd/multigrid/null_vectors.h"
#include "qcd/multigrid/plan.h"
#include "qcd/multigrid/smoother.h"
#include "qcd/multigrid/vectors.h"
#include "runtime/core/frame.h"

#include <latforge/blas.h>
#include <math.h>

enum { SAMPLE_SEED, NULL_VECTOR_SEED };

/* Each coarse level's solver lowers its residual by this factor, unless that takes more steps than it is
 * allowed. */
static const double coarse_tolerance = 0.05;
static const int most_steps = 256;
static const int most_cycles = 8;

/* The first coarse level gains one below it if it needs this many steps alone, and each later one at four
 * times as many. */
static const int steps_alone = 20;

/* On a coarse level that has one below it. */
static const int smoother_steps = 6;
static const int filter_steps = 24;

static lf_coarsening coarsening_of(const lf_multigrid *mg, const lf_level *level)
{
    return lf_plan_coarsening(&mg->params, mg->M.lattice->shape.dims, mg->M.nc, (int)(level - mg->levels));
}

/* The kernels take components in pairs, so an odd number of vectors is made up with one that is zero. */
static lf_status add_level(const lf_multigrid *mg, lf_level *level)
{
    const lf_coarsening c = coarsening_of(mg, level);
    level->coarser = level + 1;
    LF_TRY(lf_sites_coarsen(&level->sites, c.block, c.vectors + c.vectors % 2, &level->coarser->sites));
    return lf_transfer_create(&level->transfer, &level->sites, &level->coarser->sites, c.block);
}

/* sum += v / |v|, on the even sites. */
static lf_status add_normalised(lf_field *sum, const lf_field *v)
{
    double norm2;
    LF_TRY(lf_launch_norm2(&(lf_norm2_args){.x = v, .s = &norm2}, lf_on(LF_EVEN)));
    return lf_launch_axpy(&(lf_axpy_args){.y = sum, .x = v, .a = norm2 > 0 ? 1 / sqrt(norm2) : 0},
                          lf_on(LF_EVEN));
}

/* Noise alone has so little of the lowest modes that GMRES would ignore them, and those are what the outer
 * solver needs removed. So the sample gains a null vector, and then the solution for that, in which the
 * lowest modes are stronger still. */
static lf_status fit_solver(lf_level *level, const lf_field *null_vectors, int most)
{
    const lf_field low = lf_vectors_some(null_vectors, 0, 1);
    lf_frame frame = lf_enter_locally(low.owned.context);
    lf_field *sample, *x, *r;
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, 1, &sample));
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, 1, &x));
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, 1, &r));
    LF_STEP(lf_vectors_noise(&level->sites, r, SAMPLE_SEED));
    LF_STEP(add_normalised(sample, r));
    LF_STEP(add_normalised(sample, &low));
    LF_STEP(lf_polynomial_fit(&level->solver, lf_level_system(level), sample, coarse_tolerance, most));
    LF_STEP(lf_field_copy(r, &low));
    LF_STEP(lf_polynomial_solve(&level->solver, lf_level_system(level), x, r));
    LF_STEP(add_normalised(sample, x));
    LF_STEP(lf_polynomial_fit(&level->solver, lf_level_system(level), sample, coarse_tolerance, most));
    return lf_leave(&frame, LF_OK);
}

/* It is fitted to what the coarse correction leaves of noise. */
static lf_status fit_smoother(lf_level *level)
{
    lf_frame frame = lf_enter_locally(level->sites.finest->context);
    lf_field *z, *r;
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, 1, &z));
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, 1, &r));
    LF_STEP(lf_vectors_noise(&level->sites, r, SAMPLE_SEED));
    LF_STEP(lf_level_correct(level, z, r));
    return lf_leave(&frame, lf_polynomial_fit(&level->smoother, (lf_coarse_system){.op = &level->op}, r, 1e-3,
                                              smoother_steps));
}

/* A coarse level starts from the null vectors of the level above, and from noise if it needs more. */
static lf_status find_null_vectors(lf_level *level, lf_field *vectors, const lf_field *inherited)
{
    const lf_coarse_system plain = {.op = &level->op};
    const int count =
        vectors->params.count < inherited->params.count ? vectors->params.count : inherited->params.count;
    lf_field first = lf_vectors_some(vectors, 0, 1), to = lf_vectors_some(vectors, 0, count),
             rest = lf_vectors_some(vectors, count - 1, vectors->params.count - count + 1);
    const lf_field from = lf_vectors_some(inherited, 0, count);
    lf_polynomial *filter = &level->smoother;
    LF_TRY(lf_vectors_noise(&level->sites, &first, NULL_VECTOR_SEED));
    LF_TRY(lf_polynomial_fit(filter, plain, &first, 1e-3, filter_steps));
    LF_TRY(lf_vectors_noise(&level->sites, &rest, NULL_VECTOR_SEED));
    LF_TRY(lf_field_copy(&to, &from));
    LF_TRY(lf_polynomial_filter(filter, plain, vectors));
    return lf_coarse_reconstruct(&level->op, vectors, NULL);
}

static lf_status fill(const lf_multigrid *mg, lf_field *copy, const lf_field *coarse_null_vectors)
{
    return coarse_null_vectors ? lf_field_copy(copy, coarse_null_vectors) : lf_null_vectors_extend(mg, copy);
}

/* Makes the basis from the level's null vectors, which are NULL on the finest, and restricts those to
 * `restricted`. */
static lf_status build_basis(const lf_multigrid *mg, lf_level *level, const lf_field *null_vectors,
                             lf_field *restricted)
{
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_field *copy;
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, restricted->params.count, &copy));
    LF_STEP(fill(mg, copy, null_vectors));
    LF_STEP(lf_transfer_orthonormalise(&level->transfer, copy));
    LF_STEP(fill(mg, copy, null_vectors));
    return lf_leave(&frame, lf_restrict(&level->transfer, restricted, copy, LF_BOTH));
}

static lf_status complete_level(const lf_multigrid *mg, lf_level *level, const lf_field *inherited);

/* Makes all levels below this one. */
static lf_status build_coarser(const lf_multigrid *mg, lf_level *level, const lf_field *null_vectors)
{
    lf_context *context = mg->owned.context;
    lf_frame frame = lf_enter_locally(context);
    lf_field *restricted;
    LF_STEP(add_level(mg, level));
    LF_STEP(
        lf_vectors_borrow(&level->coarser->sites, LF_BOTH, coarsening_of(mg, level).vectors, &restricted));
    /* Each step has temporaries of sizes of its own, which would pile up in the pool. */
    LF_STEP(build_basis(mg, level, null_vectors, restricted));
    lf_pool_empty(context);
    LF_STEP(lf_galerkin_build(mg, level));
    lf_pool_empty(context);
    LF_STEP(lf_transfer_keep_even(&level->transfer));
    return lf_leave(&frame, complete_level(mg, level->coarser, restricted));
}

/* Gives a coarse level that has its operator a solver. It gains a level below it if it would need many steps
 * alone. */
static lf_status complete_level(const lf_multigrid *mg, lf_level *level, const lf_field *inherited)
{
    const lf_coarsening c = coarsening_of(mg, level);
    const int most_alone = steps_alone << 2 * (level - mg->levels - 1);
    if (!c.is_asked_for) {
        LF_TRY(fit_solver(level, inherited, c.is_worthwhile ? most_alone : most_steps));
        if (!c.is_worthwhile || level->solver.reduction <= 1.2 * coarse_tolerance)
            return LF_OK;
    }
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_field *null_vectors;
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, c.vectors, &null_vectors));
    LF_STEP(find_null_vectors(level, null_vectors, inherited));
    LF_STEP(build_coarser(mg, level, null_vectors));
    LF_STEP(fit_smoother(level));
    return lf_leave(&frame, fit_solver(level, inherited, most_cycles));
}

static void describe(lf_multigrid *mg)
{
    mg->info = (lf_multigrid_info){0};
    for (const lf_level *level = mg->levels; level; level = level->coarser) {
        const int *d = level->sites.dims;
        const lf_polynomial *own = level->coarser ? &level->smoother : &level->solver;
        mg->info.levels[mg->info.level_count++] =
            (lf_multigrid_level){.dims = {d[0], d[1], d[2], d[3]},
                                 .vectors = level->coarser ? coarsening_of(mg, level).vectors : 0,
                                 .steps = level == mg->levels ? mg->smoothing : own->degree};
    }
}

lf_status lf_levels_build(lf_multigrid *mg)
{
    lf_levels_free(mg);
    mg->levels->sites = lf_sites_finest(mg->M.lattice, mg->M.nc);
    LF_TRY(build_coarser(mg, mg->levels, NULL));
    LF_TRY(lf_smoother_fit(mg));
    lf_pool_empty(mg->owned.context);
    describe(mg);
    return LF_OK;
}

void lf_levels_free(lf_multigrid *mg)
{
    for (lf_level *level = mg->levels; level < mg->levels + LF_MAX_LEVELS; level++) {
        lf_transfer_free(&level->transfer);
        lf_coarse_free(&level->op);
        level->coarser = NULL;
    }
}
