/* With eigenvectors V and eigenvalues L, the correction V (L + shift)^-1 V^+ r solves for the low modes of a
 * residual r. Neither V nor CG's sloppy iterations are exact, so a little of those modes is left or comes
 * back, and reliable.c repeats the step before that slows CG down.
 *
 * For an operator A that is not positive, V and L are those of A^+ A, and the correction is V L^-1 V^+ A^+ r.
 */
#include "qcd/solver/deflation.h"

#include "generator/base/storage.h"
#include "runtime/algebra/subspace.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <latforge/blas.h>
#include <math.h>

lf_status lf_deflation_check_solver(const lf_solver *solver)
{
    lf_context *context = solver->owned.context;
    const lf_eigenvectors *set = solver->params.eigenvectors;
    const lf_linop *A = &solver->iterated;
    const lf_field_params *v = &set->vectors->params;
    const int *has = set->vectors->lattice->shape.dims, *needs = A->lattice->shape.dims;
    if (solver->first_method != LF_CG || solver->params.steps)
        return LF_REFUSE(context, "eigenvectors deflate only CG, and no smoother");
    for (int i = 0; !A->is_positive && i < solver->params.shift_count; i++)
        if (solver->params.shifts[i] != 0)
            return LF_REFUSE(context, "eigenvectors deflate a shifted operator only if it is positive");
    if (set->vectors->lattice != A->lattice)
        return LF_REFUSE(
            context,
            "the eigenvectors belong to another lattice, of %dx%dx%dx%d, than the operator's, of "
            "%dx%dx%dx%d",
            has[0], has[1], has[2], has[3], needs[0], needs[1], needs[2], needs[3]);
    if (v->nc != A->nc || v->ns != A->ns || set->info.slices > 1)
        return LF_REFUSE(context,
                         "the eigenvectors belong to another action: they have nc %d and ns %d%s, and the "
                         "operator has nc %d and ns %d",
                         v->nc, v->ns, set->info.slices > 1 ? " on each time slice" : "", A->nc, A->ns);
    if (v->span != lf_linop_span(A))
        return LF_REFUSE(
            context,
            "the eigenvectors belong to another action: each spans %d members, and the operator's span %d",
            v->span, lf_linop_span(A));
    if (v->parity != A->parity)
        return LF_REFUSE(context, "the eigenvectors' parity is %s, and the operator's is %s",
                         lf_vocabulary_name(&lf_parities, v->parity),
                         lf_vocabulary_name(&lf_parities, A->parity));
    return set->info.highest ? LF_REFUSE(context, "deflation needs the lowest eigenvectors, not the highest")
                             : LF_OK;
}

/* Backends agree to 1e-15. One other link among a billion changes the fingerprint by 1e-9. */
lf_status lf_deflation_check_operator(const lf_solver *solver, const lf_field *b)
{
    lf_context *context = solver->owned.context;
    const lf_eigenvectors *set = solver->params.eigenvectors;
    const lf_operator_fingerprint *theirs = &set->fingerprint;
    lf_operator_fingerprint ours;
    if (b->params.basis != set->vectors->params.basis)
        return LF_REFUSE(context, "the source must be in the gamma basis of the eigenvectors");
    const lf_linop *A = &solver->iterated, normal = lf_linop_normal_of(A);
    LF_TRY(lf_linop_fingerprint(A->is_positive ? A : &normal, &ours));
    const double change = hypot(ours.mean - theirs->mean, ours.rms - theirs->rms) / ours.rms;
    if (change <= 1e-13 || context->rehearsal)
        return LF_OK;
    return LF_REFUSE(context,
                     "the eigenvectors belong to other links or another action: on a test vector the "
                     "operators differ by %.1e. Find them with the links and the options of this solve",
                     change);
}

static double last_value(const lf_solver *solver)
{
    const lf_eigenvectors *set = solver->params.eigenvectors;
    return set->values[set->info.count - 1];
}

double lf_deflated_shift(const lf_solver *solver, double shift)
{
    const double raised = lf_iterated_shift(solver, shift) + last_value(solver);
    return lf_squares_shifts(solver) ? sqrt(fmax(raised, 0)) : raised;
}

double lf_cg_iterations_per_e(double lowest, double highest)
{
    return sqrt(highest / lowest) / 2;
}

bool lf_deflation_helps(const lf_solver *solver, double shift)
{
    return solver->params.eigenvectors &&
           (last_value(solver) > shift / 4 || solver->owned.context->rehearsal);
}

double lf_deflated_iterations(const lf_solver *solver, double shift, double factor)
{
    return log(2 * factor) *
           lf_cg_iterations_per_e(last_value(solver) + shift, solver->params.eigenvectors->other_end + shift);
}

/* The vectors that get a correction: each system's z, followed by the y of its shifted systems. */
typedef struct {
    lf_vector_list targets;
    lf_matrices coefficients;
} corrections;

static void add_target(corrections *c, const lf_eigenvectors *set, const lf_field *target,
                       const double complex *overlaps, double shift)
{
    double complex *column = lf_column(c->coefficients, 0, c->targets.count);
    c->targets.items[c->targets.count++] = *target;
    /* A singular operator is left for CG to find out. */
    for (int i = 0; i < set->info.count; i++)
        column[i] = set->values[i] + shift > 0 ? overlaps[i] / (set->values[i] + shift) : 0;
}

/* CG's direction keeps its own low modes, and feeds a little of them back into the residual. Once they are
 * more than this share of |r|^2, it is better to start a new direction. */
static const double most_low_share = 1e-6;

static void drop_direction_if_spoilt(const lf_solver *solver, const lf_measurement *m,
                                     const double complex *overlaps)
{
    const lf_eigenvectors *set = solver->params.eigenvectors;
    double low2 = 0;
    for (int i = 0; i < set->info.count; i++)
        low2 += creal(overlaps[i] * conj(overlaps[i])) / (solver->iterated.is_positive ? 1 : set->values[i]);
    if (low2 <= most_low_share * m->r2)
        return;
    m->system->scalars.beta = 0;
    for (int j = 0; j < solver->krylov.shifts; j++)
        m->system->shifted[j].scalars.is_done = true;
}

/* Replaces a view of a true residual r by one of A^+ r, for the operator A that is iterated on, in the
 * workspace. Gives its squared norm. */
static lf_status form_normal_residual(const lf_solver *solver, lf_field *r, double *norm2)
{
    const lf_linop *A = &solver->iterated;
    lf_field *product, *prepared = r;
    r->params.parity = A->parity;
    if (solver->is_even_odd && solver->A.even_odd->prepare) {
        LF_TRY(lf_borrow_like(r, LF_DOUBLE, A->parity, &prepared));
        LF_TRY(solver->A.even_odd->prepare(&solver->A, LF_DOUBLE, prepared, r));
    }
    LF_TRY(lf_borrow_like(r, LF_DOUBLE, A->parity, &product));
    LF_TRY(lf_linop_apply(A, true, product, prepared));
    *r = *product;
    return lf_blas_norm2(r, norm2);
}

static lf_status correct(const lf_solver *solver, lf_measurement *const *all, int count, bool has_shifts)
{
    lf_context *context = solver->owned.context;
    const lf_eigenvectors *set = solver->params.eigenvectors;
    const int shifts = has_shifts ? solver->krylov.shifts : 0;
    lf_field residuals[LF_MAX_WIDTH];
    lf_vector_list vectors;
    lf_matrices overlaps;
    corrections c = {0};
    double largest2 = 0;
    /* The true residuals, where lf_residuals_replace() has left them. */
    for (int i = 0; i < count; i++) {
        residuals[i] = *solver->residuals[i];
        double norm2 = all[i]->r2;
        if (!solver->iterated.is_positive)
            LF_TRY(form_normal_residual(solver, &residuals[i], &norm2));
        largest2 = fmax(largest2, norm2);
    }
    LF_TRY(lf_vectors_list(context, &set->vectors, 1, &vectors));
    LF_TRY(lf_borrow_matrices(context, 1, vectors.count, count, &overlaps));
    LF_TRY(lf_borrow_matrices(context, 1, vectors.count, count * (1 + shifts), &c.coefficients));
    LF_TRY(LF_BORROW(context, c.targets.items, c.coefficients.columns));
    LF_TRY(lf_subspace_project(vectors, (lf_vector_list){residuals, count}, sqrt(largest2), overlaps));
    for (int i = 0; i < count; i++) {
        const lf_krylov_system *s = all[i]->system;
        drop_direction_if_spoilt(solver, all[i], lf_column(overlaps, 0, i));
        add_target(&c, set, s->z, lf_column(overlaps, 0, i), s->shift);
        for (int j = 0; j < shifts; j++)
            add_target(&c, set, s->shifted[j].y, lf_column(overlaps, 0, i),
                       lf_iterated_shift(solver, all[i]->problem->shifted[j]->shift));
    }
    return lf_subspace_add(1, vectors, c.coefficients, c.targets);
}

lf_status lf_deflate(lf_solver *solver, lf_measurement *const *all, int count, bool has_shifts)
{
    lf_frame frame = lf_enter_locally(solver->owned.context);
    LF_STEP(correct(solver, all, count, has_shifts));
    /* The first measurement has taken the last step, and dealt with the drift. */
    for (int i = 0; i < count; i++)
        all[i]->system->scalars.alpha = all[i]->drift_share = 0;
    return lf_leave(&frame, lf_residuals_replace(solver, all, count));
}
