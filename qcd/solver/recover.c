#include "qcd/solver/recover.h"

#include "qcd/solver/reliable.h"
#include "qcd/solver/residual.h"
#include "runtime/core/frame.h"

#include <latforge/blas.h>
#include <math.h>

typedef struct {
    lf_solver *solver;
    const lf_solve_params *params;
    lf_problem *problem;
    lf_field *residual, *correction;
} recovery;

static bool has_iterations_left(const recovery *r)
{
    return r->problem->report.iterations < r->params->max_iterations;
}

static bool may_change_method(const recovery *r)
{
    return r->problem->report.method == LF_BICGSTAB && !r->params->method;
}

static bool can_step_up(const recovery *r)
{
    return r->problem->report.inner != LF_DOUBLE || may_change_method(r);
}

static void step_up(const recovery *r)
{
    lf_solve_report *report = &r->problem->report;
    const lf_precision inner = report->inner == LF_DOUBLE ? LF_DOUBLE : report->inner - 1;
    lf_error note;
    lf_error_set(&note, "%s stalled at a residual of %.1e with %s inside, and goes on %sin %s",
                 lf_method_of(report->method)->name,
                 report->residual <= r->problem->tolerance ? report->heavy_quark_residual : report->residual,
                 lf_vocabulary_name(&lf_precisions, report->inner), may_change_method(r) ? "as CG " : "",
                 lf_vocabulary_name(&lf_precisions, inner));
    lf_context_warn(r->solver->owned.context, note.message);
    report->method = may_change_method(r) ? LF_CG : report->method;
    report->inner = inner;
}

static lf_status forget_hopeless(lf_problem *p)
{
    return p->report.residual < 1 ? LF_OK : lf_field_zero(&p->x);
}

/* A heavy-quark residual weighs the whole of x, so the passes go on in place. */
static lf_status carry_on(const recovery *r)
{
    lf_problem *p = r->problem;
    while (!p->has_converged && can_step_up(r) && has_iterations_left(r)) {
        LF_TRY(forget_hopeless(p));
        step_up(r);
        LF_TRY(lf_reliable_pass(r->solver, (lf_pass){r->params, &p, 1, 0}));
    }
    return LF_OK;
}

static lf_status solve_for_correction(const recovery *r)
{
    lf_problem part = *r->problem, *list = &part;
    part.x = *r->correction;
    part.b = *r->residual;
    part.unit = 1;
    part.slice_tolerance = part.heavy_quark_tolerance = 0;
    lf_solve_params plain = *r->params;
    plain.heavy_quark_tolerance = 0;
    LF_TRY(lf_field_zero(r->correction));
    LF_TRY(lf_reliable_pass(r->solver, (lf_pass){&plain, &list, 1, 0}));
    r->problem->report = part.report;
    return lf_blas_axpy(1, &r->problem->x, r->correction);
}

/* A pass stalls when its inner precision is too coarse, or when dividing by a tiny shift has magnified the
 * rounding of the reconstructed sites. So the next is one precision up, and solves for a correction to both
 * parities, kept if it helps. */
static lf_status refine(recovery *r)
{
    lf_problem *p = r->problem;
    double best = 1, next = 1;
    LF_TRY(lf_borrow_like(&p->b, LF_DOUBLE, p->b.params.parity, &r->residual));
    LF_TRY(lf_borrow_like(&p->b, LF_DOUBLE, p->b.params.parity, &r->correction));
    LF_TRY(forget_hopeless(p));
    p->report.slice_error = p->slice_tolerance != 0 ? INFINITY : 0;
    for (bool is_stuck = false;;) {
        LF_TRY(lf_problem_residual(r->solver, p, &p->x, r->residual, &best));
        p->report.residual = best;
        p->has_converged = best <= p->tolerance;
        if (p->has_converged || is_stuck || !has_iterations_left(r))
            return LF_OK;
        if (can_step_up(r))
            step_up(r);
        LF_TRY(solve_for_correction(r));
        LF_TRY(lf_problem_residual(r->solver, p, r->correction, r->residual, &next));
        if (next < best)
            LF_TRY(lf_field_copy(&p->x, r->correction));
        is_stuck = !can_step_up(r) && !(next < best / 2);
    }
}

/* Corrections know nothing of the heavy-quark residual, so it is measured on the last residual. */
static lf_status refine_both(recovery *r)
{
    lf_problem *p = r->problem;
    LF_TRY(carry_on(r));
    if (p->report.residual <= p->tolerance || !has_iterations_left(r))
        return LF_OK;
    LF_TRY(refine(r));
    LF_TRY(lf_problem_heavy_quark(r->solver, p, r->residual, NULL));
    p->has_converged &= p->report.heavy_quark_residual <= p->heavy_quark_tolerance;
    return LF_OK;
}

lf_status lf_problem_recover(lf_solver *solver, const lf_solve_params *params, lf_problem *problem)
{
    recovery r = {.solver = solver, .params = params, .problem = problem};
    if (problem->has_converged || !has_iterations_left(&r))
        return LF_OK;
    lf_frame frame = lf_enter_locally(solver->owned.context);
    return lf_leave(&frame, problem->heavy_quark_tolerance != 0 ? refine_both(&r) : refine(&r));
}
