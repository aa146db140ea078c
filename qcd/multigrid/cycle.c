#include "qcd/multigrid/cycle.h"

#include "launchers.h"
#include "qcd/multigrid/vectors.h"
#include "runtime/core/frame.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>

/* v = P M_coarse^-1 R v, on the even sites. */
static lf_status solve_on_coarser(const lf_level *level, lf_field *v)
{
    const lf_level *coarser = level->coarser;
    lf_frame frame = lf_enter_locally(v->owned.context);
    lf_field *b, *r, *x;
    LF_STEP(lf_vectors_borrow(&coarser->sites, LF_BOTH, v->params.count, &b));
    LF_STEP(lf_vectors_borrow(&coarser->sites, LF_BOTH, v->params.count, &r));
    LF_STEP(lf_vectors_borrow(&coarser->sites, LF_BOTH, v->params.count, &x));
    LF_STEP(lf_restrict(&level->transfer, b, v, LF_EVEN));
    LF_STEP(lf_coarse_prepare(&coarser->op, r, b));
    LF_STEP(lf_polynomial_solve(&coarser->solver, lf_level_system(coarser), x, r));
    LF_STEP(lf_coarse_reconstruct(&coarser->op, x, r));
    return lf_leave(&frame, lf_prolong(&level->transfer, v, x, LF_EVEN));
}

lf_status lf_level_correct(const lf_level *level, lf_field *z, lf_field *r)
{
    lf_frame frame = lf_enter_locally(r->owned.context);
    lf_field *w;
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, r->params.count, &w));
    LF_STEP(lf_coarse_site_term(&level->op, z, r, LF_EVEN));
    LF_STEP(solve_on_coarser(level, z));
    LF_STEP(lf_coarse_schur(&level->op, w, z));
    return lf_leave(&frame, lf_launch_axpy(&(lf_axpy_args){.y = r, .x = w, .a = -1}, lf_on(LF_EVEN)));
}

static lf_status coarse_cycle(const void *data, lf_field *z, const lf_field *source)
{
    const lf_level *level = data;
    lf_frame frame = lf_enter_locally(z->owned.context);
    lf_field *r;
    LF_STEP(lf_vectors_borrow(&level->sites, LF_BOTH, z->params.count, &r));
    LF_STEP(lf_field_copy(r, source));
    LF_STEP(lf_level_correct(level, z, r));
    return lf_leave(&frame,
                    lf_polynomial_solve(&level->smoother, (lf_coarse_system){.op = &level->op}, z, r));
}

lf_coarse_system lf_level_system(const lf_level *level)
{
    return (lf_coarse_system){&level->op, level->coarser ? coarse_cycle : NULL, level};
}

/* z += smoother (b - S z). Horner's rule needs no pass over memory but those of the hops. */
static lf_status smooth(const lf_multigrid *mg, const lf_group *z, const lf_group *b)
{
    const double *c = mg->coefficients;
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_group r, sum, odd;
    LF_STEP(lf_group_borrow(mg, *b->of, LF_EVEN, z->count, &r));
    LF_STEP(lf_group_borrow(mg, *b->of, LF_EVEN, z->count, &sum));
    LF_STEP(lf_group_borrow(mg, *b->of, LF_ODD, z->count, &odd));
    LF_STEP(lf_finest_residual(mg, &r, b, z, &odd));
    LF_STEP(lf_finest_two_hops(mg, &sum, c[mg->smoothing - 2], &r, c[mg->smoothing - 1], &r, &odd));
    for (int j = mg->smoothing - 3; j >= 0; j--)
        LF_STEP(lf_finest_two_hops(mg, &sum, c[j], &r, 1, &sum, &odd));
    for (int i = 0; i < z->count; i++)
        LF_STEP(lf_launch_axpy(&(lf_axpy_args){.y = z->of[i], .x = sum.of[i], .a = 1}, lf_on(LF_EVEN)));
    return lf_leave(&frame, LF_OK);
}

static lf_status correct(const lf_multigrid *mg, const lf_group *z, const lf_group *b)
{
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_field *all;
    LF_STEP(lf_vectors_borrow(&mg->levels->sites, LF_EVEN, b->count, &all));
    for (int i = 0; i < b->count; i++) {
        lf_field column = lf_field_member(all, i);
        LF_STEP(lf_field_copy(&column, b->of[i]));
    }
    LF_STEP(solve_on_coarser(mg->levels, all));
    for (int i = 0; i < b->count; i++) {
        const lf_field column = lf_field_member(all, i);
        LF_STEP(lf_field_copy(z->of[i], &column));
    }
    return lf_leave(&frame, LF_OK);
}

lf_status lf_cycle(const lf_multigrid *mg, const lf_group *z, const lf_group *b)
{
    LF_TRY(correct(mg, z, b));
    for (int first = 0, count; mg->smoothing && first < b->count; first += count) {
        count = lf_group_size(b->count - first, mg->M.width);
        const lf_group own_z = lf_group_of(z->of + first, count), own_b = lf_group_of(b->of + first, count);
        LF_TRY(smooth(mg, &own_z, &own_b));
    }
    return LF_OK;
}
