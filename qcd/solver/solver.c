#include "qcd/solver/solver.h"

#include "qcd/solver/deflation.h"
#include "qcd/solver/schedule.h"
#include "qcd/solver/smooth.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/field/layout.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_RESTART = 16, USUAL_MAX_ITERATIONS = 100000 };

static void finish_solver(lf_owned *object)
{
    lf_solver *solver = (lf_solver *)object;
    lf_krylov_free(&solver->krylov);
    for (int i = 0; i < LF_MAX_WIDTH; i++)
        lf_field_destroy(solver->residuals[i]);
    free((double *)solver->params.shifts);
}

static lf_status check_params(lf_context *context, const lf_solve_params *p)
{
    if (p->mass != 0 || p->masses || p->mass_count)
        return LF_REFUSE(
            context,
            "masses are for the solves of staggered quarks; any other has its own kappa, or takes shifts");
    if (p->shift_count < 0 || !p->shifts != !p->shift_count)
        return LF_REFUSE(context, "give \"shifts\" and a positive \"shift_count\", or neither");
    if (!(p->heavy_quark_tolerance >= 0 && isfinite(p->heavy_quark_tolerance)))
        return LF_REFUSE(context, "the heavy-quark tolerance is %g; it must be positive, or 0 for none",
                         p->heavy_quark_tolerance);
    if (p->max_iterations < 0)
        return LF_REFUSE(context, "the iteration limit is %" PRId64 "; it must be positive",
                         p->max_iterations);
    if ((unsigned)p->inner > LF_HALF)
        return LF_REFUSE(context, "the inner precision must be double, single or half");
    if (p->method == LF_MULTIGRID)
        return LF_REFUSE(context,
                         "multigrid needs a set-up, from lf_multigrid_create() or Python's Multigrid");
    if ((unsigned)p->method > LF_MR)
        return LF_REFUSE(context, "the method must be BiCGStab, CG, GCR or MR");
    if ((unsigned)p->restart > LF_MAX_RESTART)
        return LF_REFUSE(context, "restart is %d; allowed: 1 to %d", p->restart, LF_MAX_RESTART);
    if (p->steps < 0 || (p->steps && (p->has_guess || p->shift_count > 1)))
        return LF_REFUSE(context, "steps is %d; it cannot be negative, or go with a guess or several shifts",
                         p->steps);
    return LF_OK;
}

/* The tolerances follow the shifts in one allocation. */
static lf_status copy_arrays(lf_context *context, lf_solve_params *p)
{
    const int count = p->shift_count ? p->shift_count : 1;
    const double *shifts = p->shifts, *tolerances = p->tolerances;
    double *own = calloc(2 * (size_t)count, sizeof *own);
    p->shifts = own;
    if (!own)
        return LF_NO_MEMORY(&context->error);
    p->tolerances = own + count;
    p->shift_count = count;
    for (int i = 0; i < count; i++) {
        own[i] = shifts ? shifts[i] : 0;
        own[count + i] = tolerances ? tolerances[i] : p->tolerance != 0 ? p->tolerance : LF_DEFAULT_TOLERANCE;
        if (!isfinite(own[i]))
            return LF_REFUSE(context, "shift %d is %g; it must be finite", i, own[i]);
        if (!(own[count + i] > 0 && isfinite(own[count + i])))
            return LF_REFUSE(context, "the tolerance is %g; it must be positive", own[count + i]);
    }
    return LF_OK;
}

/* A smoother, and a preconditioner for all sites, have no use for the Schur complement. */
static lf_status choose_iterated(lf_solver *solver, const lf_linop *K)
{
    const lf_linop *A = &solver->A;
    lf_context *context = solver->owned.context;
    solver->is_even_odd = A->even_odd && !solver->params.steps && !(K && K->parity == LF_BOTH);
    const lf_eigenvectors *set = solver->params.eigenvectors;
    const lf_parity parity = K ? K->parity : set && set->vectors->params.parity == LF_ODD ? LF_ODD : LF_EVEN;
    solver->iterated = solver->is_even_odd ? A->even_odd->schur(A, parity) : *A;
    solver->krylov.A = &solver->iterated;
    if (!K)
        return LF_OK;
    if (K->lattice != A->lattice || K->nc != A->nc || K->ns != A->ns ||
        lf_linop_span(K) != lf_linop_span(A) || K->parity != solver->iterated.parity)
        return LF_REFUSE(context,
                         "the preconditioner must have the operator's lattice, nc, ns, span and sites");
    if (solver->params.method && !lf_method_of(solver->params.method)->takes_preconditioner)
        return LF_REFUSE(context, "only GCR takes a preconditioner");
    solver->preconditioner = *K;
    solver->krylov.preconditioner = &solver->preconditioner;
    solver->iterated.needs_scratch |= K->needs_scratch;
    return LF_OK;
}

static lf_status choose_defaults(lf_solver *solver)
{
    const lf_linop *A = &solver->A;
    lf_context *context = solver->owned.context;
    lf_solve_params *p = &solver->params;
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < p->shift_count; i++) {
        least = fmin(least, p->shifts[i]);
        most = fmax(most, p->shifts[i]);
    }
    if (solver->is_even_odd && (A->even_odd->squares_shifts ? !(least > 0) : least != 0 || most != 0))
        return LF_REFUSE(context, "on both parities, this operator takes %s",
                         A->even_odd->squares_shifts ? "only positive shifts" : "no shifts");
    if (p->eigenvectors)
        least = lf_deflated_shift(solver, least);
    p->inner = p->inner ? p->inner : A->usual_inner ? A->usual_inner(A, least, most) : LF_DOUBLE;
    p->max_iterations = p->max_iterations ? p->max_iterations : USUAL_MAX_ITERATIONS;
    solver->krylov.restart = p->restart ? p->restart : USUAL_RESTART;
    solver->first_method = p->method                       ? p->method
                           : solver->krylov.preconditioner ? LF_GCR
                           : p->eigenvectors               ? LF_CG
                           : A->usual_method               ? A->usual_method
                           : solver->iterated.is_positive  ? LF_CG
                                                           : LF_BICGSTAB;
    if (p->eigenvectors)
        LF_TRY(lf_deflation_check_solver(solver));
    if (p->normal &&
        !(solver->iterated.fused_cg && solver->iterated.is_positive && solver->first_method == LF_CG))
        return LF_REFUSE(context, "the form of the normal operator is for CG on staggered quarks");
    if ((unsigned)p->normal > LF_GATHER || (p->normal == LF_FUSED && p->heavy_quark_tolerance != 0))
        return LF_REFUSE(
            context,
            "the normal operator must be fused or a gather, and a gather for a heavy-quark residual");
    const double choices[] = {(double)p->max_iterations,
                              p->inner,
                              p->heavy_quark_tolerance,
                              p->has_guess,
                              p->normal,
                              p->method,
                              A->form,
                              A->parity,
                              solver->iterated.parity,
                              p->residual_only,
                              p->keeps_all_shifts,
                              p->steps,
                              p->restart,
                              p->eigenvectors ? p->eigenvectors->info.count : 0};
    lf_agreement agreement = lf_agreement_on("the solver's parameters", choices, sizeof choices);
    agreement.hash += lf_hash_bytes(p->shifts, 2 * (size_t)p->shift_count * sizeof *p->shifts);
    return lf_ranks_agree(&context->ranks, agreement, NULL);
}

/* A solve to a tolerance works in double precision, whatever the fields of the solver around it. */
static lf_status apply_in_double(lf_solver *solver, lf_field *out, const lf_field *in)
{
    lf_field *x, *b;
    lf_frame frame = lf_enter_locally(solver->owned.context);
    LF_STEP(lf_borrow_like(in, LF_DOUBLE, in->params.parity, &x));
    LF_STEP(lf_borrow_like(in, LF_DOUBLE, in->params.parity, &b));
    LF_STEP(lf_field_copy(b, in));
    const lf_status status = lf_solver_apply(solver, x, b, NULL);
    if (!status || status == LF_ERR_CONVERGENCE)
        LF_STEP(lf_field_copy(out, x));
    return lf_leave(&frame, status);
}

static lf_status apply_inverse(const lf_linop *inverse, lf_product product)
{
    lf_solver *solver = inverse->data;
    lf_field *out = product.out[0];
    const lf_field *in = product.in[0];
    if (product.dagger && !inverse->is_positive)
        return LF_REFUSE(solver->owned.context, "a solver has no adjoint unless its operator is positive");
    const bool is_double = out->params.precision == LF_DOUBLE && in->params.precision == LF_DOUBLE;
    return solver->params.steps || is_double ? lf_solver_apply(solver, out, in, NULL)
                                             : apply_in_double(solver, out, in);
}

static lf_status set_up(lf_solver *solver, const lf_linop *A, const lf_linop *K,
                        const lf_solve_params *params)
{
    solver->krylov.context = solver->owned.context;
    solver->A = *A;
    solver->params = *params;
    LF_TRY(copy_arrays(solver->owned.context, &solver->params));
    LF_TRY(choose_iterated(solver, K));
    solver->as_linop = (lf_linop){.lattice = A->lattice,
                                  .nc = A->nc,
                                  .ns = A->ns,
                                  .span = A->span,
                                  .parity = A->parity,
                                  .data = solver,
                                  .apply = apply_inverse,
                                  .is_positive = A->is_positive && !params->steps,
                                  .needs_host = true};
    return choose_defaults(solver);
}

lf_status lf_solver_create(const lf_linop *A, lf_krylov_method method, const lf_linop *preconditioner,
                           const lf_solve_params *params, lf_solver **solver)
{
    LF_NEED_HANDLE(A);
    lf_context *context = A->lattice->context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, solver));
    *solver = NULL;
    lf_solve_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    if (p.method || p.schur)
        return lf_leave(
            &frame,
            LF_REFUSE(context,
                      "a solver takes its method as an argument, and its even-odd form from its operator"));
    p.method = method;
    LF_STEP(check_params(context, &p));
    lf_solver *made = lf_owned_create(context, sizeof *made, finish_solver);
    LF_STEP(lf_owned_keep(context, made ? set_up(made, A, preconditioner, &p) : LF_ERR_MEMORY, made));
    *solver = made;
    return lf_leave(&frame, LF_OK);
}

void lf_solver_destroy(lf_solver *solver)
{
    lf_owned_destroy(solver);
}

const lf_linop *lf_solver_as_linop(const lf_solver *solver)
{
    return solver && solver->params.shift_count == 1 && !solver->params.has_guess ? &solver->as_linop : NULL;
}

static lf_status check_fields(const lf_solver *solver, const lf_field *x, const lf_field *b)
{
    lf_context *context = solver->owned.context;
    if (solver->is_busy)
        return LF_FAIL(&context->error, LF_ERR_STATE, "a solver cannot be applied within its own solve");
    LF_TRY(lf_linop_check_fields(&solver->A, x, b));
    if ((!solver->params.steps && (x->params.precision != LF_DOUBLE || b->params.precision != LF_DOUBLE)) ||
        x->params.order == LF_COUNTS)
        return LF_REFUSE(
            context, "the source and the solution must be in double precision; \"inner\" chooses the rest");
    if (x->params.basis != b->params.basis)
        return LF_REFUSE(context, "the source and the solution must be in the same gamma basis");
    if ((int64_t)b->params.count * solver->params.shift_count != x->params.count)
        return LF_REFUSE(context, "x is a set of %d, for %d sources and %d masses or shifts",
                         lf_field_vectors(x), lf_field_vectors(b), solver->params.shift_count);
    return LF_OK;
}

lf_status lf_solver_apply(lf_solver *solver, lf_field *x, const lf_field *b, lf_solve_report *reports)
{
    LF_NEED_HANDLE(solver);
    lf_context *context = solver->owned.context;
    const lf_linop *A = &solver->A;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(
        lf_params_start_report(context, &(lf_solve_report){0}, sizeof *reports, reports, "lf_solve_report"));
    LF_STEP(check_fields(solver, x, b));
    if (A->admit && !solver->params.steps)
        LF_STEP(A->admit(A, &solver->params, x, b));
    if (solver->params.eigenvectors)
        LF_STEP(lf_deflation_check_operator(solver, b));
    solver->is_busy = true;
    lf_linop_count_solve(A, 1);
    const lf_status status = (solver->params.steps ? lf_smooth : lf_schedule_solve)(solver, x, b, reports);
    lf_linop_count_solve(A, -1);
    solver->is_busy = false;
    return lf_leave(&frame, status);
}

lf_status lf_solve_once(const lf_linop *A, const lf_solve_params *params, lf_field *x, const lf_field *b,
                        lf_solve_report *reports)
{
    lf_solver *solver;
    lf_solve_params p = *params;
    p.method = LF_KRYLOV_AUTO;
    p.schur = LF_SYMMETRIC;
    LF_TRY(lf_solver_create(A, params->method, NULL, &p, &solver));
    const lf_status status = lf_solver_apply(solver, x, b, reports);
    lf_solver_destroy(solver);
    return status;
}
