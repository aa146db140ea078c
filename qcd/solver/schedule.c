#include "qcd/solver/schedule.h"

#include "launchers.h"
#include "qcd/solver/deflation.h"
#include "qcd/solver/recover.h"
#include "qcd/solver/reliable.h"
#include "qcd/solver/report.h"
#include "qcd/solver/residual.h"
#include "qcd/solver/slices.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <inttypes.h>
#include <latforge/blas.h>
#include <math.h>

typedef struct {
    lf_solver *solver;
    lf_context *context;
    const lf_solve_params *params;
    int sources, count;
    lf_problem *problems; /* as the members of x */
    lf_problem **queue;
    int *by_shift; /* the shifts' numbers, least first */
} solution;

/* The sources that go through the operator together. */
static int operator_width(const solution *s)
{
    return s->params->normal == LF_FUSED ? 1 : s->solver->A.width;
}

static lf_status run_passes(solution *s, int count, int shifts)
{
    /* A preconditioner such as multigrid gains from more sources at once than the operator does. */
    const int wanted = s->solver->preconditioner.width;
    const int width = wanted > operator_width(s) ? wanted : operator_width(s);
    for (int first = 0, end; first < count; first = end) {
        end = first + lf_group_size(count - first, width);
        LF_TRY(lf_reliable_pass(s->solver, (lf_pass){s->params, s->queue + first, end - first, shifts}));
    }
    return LF_OK;
}

static lf_status refine_slices(solution *s)
{
    int count = 0;
    for (lf_problem *p = s->problems; p < s->problems + s->count; p++)
        if (s->solver->A.parity == LF_BOTH && p->report.residual <= p->tolerance &&
            (!p->has_converged || p->report.slice_error > p->slice_tolerance))
            s->queue[count++] = p;
    for (int first = 0, end; first < count; first = end) {
        end = first + lf_group_size(count - first, operator_width(s));
        LF_TRY(lf_slices_refine(s->solver, s->queue + first, end - first));
    }
    return LF_OK;
}

/* Multi-shift CG: the least of these shifts is solved, and the others follow as far as the inner precision
 * lets them. In an even-odd system a source's two parities scale differently with the shift, so one that has
 * both goes round twice, which pays from four shifts. */
static lf_status solve_least_shift(solution *s, const int *shifts, int count)
{
    for (int round = 0; round < 2; round++) {
        int queued = 0;
        for (int source = 0; source < s->sources; source++) {
            lf_problem *p = &s->problems[shifts[0] * s->sources + source];
            for (int k = 1; k < count; k++)
                p->shifted[k - 1] = &s->problems[shifts[k] * s->sources + source];
            p->ignores_other_parity = round == 0;
            if (p->source2 != 0 &&
                (s->solver->is_even_odd && p->source_parity == LF_BOTH ? count >= 4 : round))
                s->queue[queued++] = p;
        }
        LF_TRY(run_passes(s, queued, count - 1));
    }
    return LF_OK;
}

static lf_status restore_scale(const solution *s, lf_problem *p)
{
    double largest = 0;
    LF_TRY(lf_blas_max(&p->x, &largest));
    const double restored = largest / p->unit;
    if (p->has_converged && largest != 0 && !(restored > 1e-290 && restored < 1e300))
        return LF_FAIL(&s->context->error, LF_ERR_NUMERIC,
                       "the solution for source %d leaves the range of a double; rescale the source",
                       (int)(p - s->problems) % s->sources);
    return lf_blas_scale(1 / p->unit, &p->x);
}

/* A pass would reconstruct one parity, and at a tiny shift its rounding could spoil a guess that is good. */
static lf_status accept_if_good(const solution *s, lf_problem *p)
{
    lf_field *r;
    lf_frame frame = lf_enter_locally(s->context);
    LF_STEP(lf_borrow_like(&p->b, LF_DOUBLE, p->b.params.parity, &r));
    LF_STEP(lf_problem_residual(s->solver, p, &p->x, r, &p->report.residual));
    p->has_converged = p->report.residual <= p->tolerance;
    return lf_leave(&frame, LF_OK);
}

static lf_status solve_all(solution *s)
{
    const int shifts = s->params->shift_count, at_once = LF_CG_SHIFTS + 1;
    const bool is_multi_shift =
        s->solver->first_method == LF_CG && s->solver->iterated.is_positive && !s->params->has_guess;
    for (int first = 0; is_multi_shift && first + 1 < shifts; first += at_once)
        LF_TRY(
            solve_least_shift(s, s->by_shift + first, shifts - first < at_once ? shifts - first : at_once));
    int queued = 0;
    for (int i = 0; i < s->count; i++) {
        lf_problem *p = &s->problems[s->by_shift[i / s->sources] * s->sources + i % s->sources];
        if (s->params->has_guess && p->heavy_quark_tolerance == 0 && p->source2 != 0)
            LF_TRY(accept_if_good(s, p));
        if (!p->has_had_pass && !p->has_converged)
            s->queue[queued++] = p;
    }
    LF_TRY(run_passes(s, queued, 0));
    for (lf_problem *p = s->problems; p < s->problems + s->count; p++)
        LF_TRY(lf_problem_recover(s->solver, s->params, p));
    LF_TRY(refine_slices(s));
    for (lf_problem *p = s->problems; p < s->problems + s->count; p++)
        if (p->unit != 1)
            LF_TRY(restore_scale(s, p));
    return LF_OK;
}

static lf_status measure_source(const solution *s, lf_problem *p)
{
    double largest[2] = {0};
    /* Only multi-shift CG on an even-odd system needs to tell the parities apart. */
    const bool by_parity = s->solver->is_even_odd && s->params->shift_count > 1;
    for (int odd = 0; odd <= by_parity; odd++)
        LF_TRY(lf_launch_max(&(lf_max_args){.x = &p->b, .s = &largest[odd]},
                             lf_on(by_parity ? LF_EVEN << odd : LF_PARITY_DEFAULT)));
    const double most = fmax(largest[0], largest[1]);
    if (!isfinite(largest[0] + largest[1]))
        return LF_FAIL(&s->context->error, LF_ERR_NUMERIC, "the source is not finite");
    if (most != 0 && (most < 1e-250 || most > 1e250))
        return LF_FAIL(&s->context->error, LF_ERR_NUMERIC,
                       "the source's largest part is %g; allowed: 1e-250 to 1e250", most);
    p->source_parity = !by_parity ? LF_BOTH : largest[0] == 0 ? LF_ODD : largest[1] == 0 ? LF_EVEN : LF_BOTH;
    p->unit = most != 0 ? ldexp(1, -ilogb(most)) : 1;
    return lf_launch_scaled_norm2(&(lf_scaled_norm2_args){.b = &p->b, .a = p->unit, .b2 = &p->source2},
                                  lf_on(LF_PARITY_DEFAULT));
}

static lf_status check_guess(const solution *s, const lf_problem *p)
{
    double largest = 0;
    LF_TRY(lf_blas_max(&p->x, &largest));
    return isfinite(largest * p->unit)
               ? LF_OK
               : LF_FAIL(&s->context->error, LF_ERR_NUMERIC, "the initial guess is not finite");
}

/* An error as large as the solution itself would let a slice stay zero. */
static double slice_tolerance(const solution *s, const lf_problem *p)
{
    const bool is_checked = s->solver->A.is_local && !s->params->residual_only && p->source2 != 0;
    return is_checked ? fmin(LF_SLICE_FACTOR * p->tolerance, 0.5) : 0;
}

/* Everything is checked before any x is written. */
static lf_status pose_problems(solution *s, const lf_field *x, const lf_field *b)
{
    const lf_solve_params *params = s->params;
    for (int i = 0; i < s->count; i++) {
        lf_problem *p = &s->problems[i];
        if (i < s->sources) {
            *p = (lf_problem){.b = lf_field_vector(b, i),
                              .heavy_quark_tolerance = params->heavy_quark_tolerance,
                              .report = {.inner = params->inner, .method = s->solver->first_method}};
            LF_TRY(measure_source(s, p));
        }
        *p = s->problems[i % s->sources];
        p->x = lf_field_vector(x, i);
        p->shift = params->shifts[i / s->sources];
        p->tolerance = params->tolerances[i / s->sources];
        p->has_converged = p->source2 == 0;
        p->slice_tolerance = slice_tolerance(s, p);
        p->report.slice_error = p->slice_tolerance != 0 ? INFINITY : 0;
        if (params->has_guess)
            LF_TRY(check_guess(s, p));
    }
    for (lf_problem *p = s->problems; p < s->problems + s->count; p++)
        LF_TRY(params->has_guess && p->source2 != 0 ? lf_blas_scale(p->unit, &p->x) : lf_field_zero(&p->x));
    for (int i = 0; i < params->shift_count; i++) {
        int place = i;
        for (; place > 0 && params->shifts[s->by_shift[place - 1]] > params->shifts[i]; place--)
            s->by_shift[place] = s->by_shift[place - 1];
        s->by_shift[place] = i;
    }
    return LF_OK;
}

static void explain_shortfall(const lf_solve_params *params, const lf_problem *p, lf_error *error)
{
    const lf_solve_report *r = &p->report;
    lf_error_set(error, "%s %s after %" PRId64 " iterations", lf_method_of(r->method)->name,
                 r->iterations < params->max_iterations ? "stagnated" : "reached its iteration limit",
                 r->iterations);
    if (!(r->residual <= p->tolerance))
        lf_error_set(error, "%s, at a true residual of %.3e; the tolerance is %.3e", error->message,
                     r->residual, p->tolerance);
    else if (!(r->heavy_quark_residual <= p->heavy_quark_tolerance))
        lf_error_set(error, "%s, at a heavy-quark residual of %.3e; the tolerance is %.3e", error->message,
                     r->heavy_quark_residual, p->heavy_quark_tolerance);
    else if (p->is_out_of_range)
        lf_error_set(error, "on the time slices %s, the solution's square is below the range of a double",
                     p->wrong_slices);
    else
        lf_error_set(error, "%s, before the time slices %s were right to %.0e", error->message,
                     p->wrong_slices, p->slice_tolerance);
}

static lf_status judge(const solution *s)
{
    const lf_linop *A = &s->solver->A;
    const lf_problem *p = s->problems;
    while (p < s->problems + s->count && p->has_converged)
        p++;
    if (p == s->problems + s->count)
        return LF_OK;
    lf_error *error = &s->context->error;
    explain_shortfall(s->params, p, error);
    if (s->count > 1)
        lf_error_set(error, "source %d: %s", (int)(p - s->problems) % s->sources, error->message);
    if (s->count > 1 && p->shift != 0)
        lf_error_set(error, "%s %g, %s", A->shift_is_twice_mass ? "mass" : "shift",
                     A->shift_is_twice_mass ? p->shift / 2 : p->shift, error->message);
    return LF_ERR_CONVERGENCE;
}

lf_status lf_schedule_solve(lf_solver *solver, const lf_field *x, const lf_field *b, lf_solve_report *reports)
{
    lf_context *context = solver->owned.context;
    solution s = {solver, context, &solver->params, lf_field_vectors(b), .count = lf_field_vectors(x)};
    LF_TRY(LF_BORROW(context, s.problems, s.count));
    LF_TRY(LF_BORROW(context, s.by_shift, s.params->shift_count));
    s.queue = lf_borrow_array(context, (size_t)s.count, sizeof(lf_problem *));
    LF_TRY(s.queue ? lf_context_wait(context) : LF_ERR_MEMORY);
    const double start = lf_context_working_seconds(context);
    solver->link_seconds = 0;
    LF_TRY(pose_problems(&s, x, b));
    LF_TRY(solve_all(&s));
    LF_TRY(lf_context_wait(context));
    const double seconds = lf_context_working_seconds(context) - start - solver->link_seconds;
    for (int i = 0; i < s.count; i++) {
        lf_solve_report *own = &s.problems[i].report;
        own->seconds = seconds;
        own->deflated = s.params->eigenvectors ? s.params->eigenvectors->info.count : 0;
        own->link_seconds = solver->link_seconds;
        own->converged = s.problems[i].has_converged;
        lf_solve_report_export(reports, i, own);
    }
    return judge(&s);
}
