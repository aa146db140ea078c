/* A solve for any number of sources and masses: which go through the solver together, and in what order. */
#include "runtime/qcd/slices.h"

#include <inttypes.h>
#include <latforge/blas.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    const lf_quark_action *action;
    lf_context *context;
    lf_solve_params params;
    int sources, count;
    lf_problem *problems; /* as the members of x */
    lf_problem **queue;
    int *by_mass; /* the masses' numbers, lightest first */
    double link_seconds;
} solution;

lf_status lf_solve_pass(const lf_quark_action *action, const lf_solve_params *params,
                        lf_problem *const *problems, int count, int heavier, double *link_seconds)
{
    lf_context *context = action->context;
    LF_TRY(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    LF_TRY(action->prepare ? action->prepare(action->op, problems[0]->report.inner) : LF_OK);
    LF_TRY(lf_context_wait(context));
    *link_seconds += lf_context_working_seconds(context) - start;
    for (int i = 0; i < count; i++)
        problems[i]->has_had_pass = true;
    return action->pass(action->op, params, problems, count, heavier);
}

/* The queue goes through the solver in the fewest groups, of nearly equal sizes. This is where the group that
 * starts at `first` ends. */
static int end_of_group(const solution *s, int first, int count)
{
    const int width = s->action->width(s->action->op, &s->params), left = count - first;
    return first + left / ((left + width - 1) / width);
}

static lf_status run_passes(solution *s, int count, int heavier)
{
    for (int first = 0, end; first < count; first = end) {
        end = end_of_group(s, first, count);
        LF_TRY(
            lf_solve_pass(s->action, &s->params, s->queue + first, end - first, heavier, &s->link_seconds));
    }
    return LF_OK;
}

static lf_status refine_slices(solution *s)
{
    int count = 0;
    for (lf_problem *p = s->problems; p < s->problems + s->count; p++)
        if (p->b.params.parity == LF_BOTH && p->report.residual <= s->params.tolerance &&
            (!p->has_converged || p->report.slice_error > p->slice_tolerance))
            s->queue[count++] = p;
    for (int first = 0, end; first < count; first = end) {
        end = end_of_group(s, first, count);
        LF_TRY(lf_slices_refine(s->action, &s->params, s->queue + first, end - first, &s->link_seconds));
    }
    return LF_OK;
}

/* Multi-shift CG: the lightest of these masses is solved, and the others follow as far as the inner precision
 * lets them. A source's two parities scale differently with the mass, so one that has both goes round twice,
 * which pays from four masses. */
static lf_status solve_lightest(solution *s, const int *masses, int count)
{
    for (int round = 0; round < 2; round++) {
        int queued = 0;
        for (int source = 0; source < s->sources; source++) {
            lf_problem *p = &s->problems[masses[0] * s->sources + source];
            for (int k = 1; k < count; k++)
                p->heavier[k - 1] = &s->problems[masses[k] * s->sources + source];
            p->leaves_odd_source = round == 0;
            if (p->source2 != 0 && (p->lit == LF_BOTH ? count >= 4 : round))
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
    if (p->has_converged && !(restored > 1e-290 && restored < 1e300))
        return LF_FAIL(&s->context->error, LF_ERR_NUMERIC,
                       "the solution for source %d leaves the range of a double; rescale the source",
                       (int)(p - s->problems) % s->sources);
    return lf_blas_scale(1 / p->unit, &p->x);
}

/* A pass would remake the odd sites, and at a tiny mass their rounding could spoil a guess that is good. */
static lf_status accept_if_good(const solution *s, lf_problem *p)
{
    lf_field *defect;
    LF_TRY(lf_field_create_like(&p->b, LF_DOUBLE, p->b.params.parity, &defect));
    const lf_status status = s->action->defect(s->action->op, p, &p->x, defect, &p->report.residual);
    lf_field_destroy(defect);
    p->has_converged = p->report.residual <= s->params.tolerance;
    return status;
}

static lf_status solve_all(solution *s)
{
    const int masses = s->params.mass_count;
    for (int first = 0; first + 1 < masses && !s->params.has_guess; first += LF_CG_SHIFTS + 1)
        LF_TRY(solve_lightest(s, s->by_mass + first,
                              masses - first < LF_CG_SHIFTS + 1 ? masses - first : LF_CG_SHIFTS + 1));
    int queued = 0;
    for (int i = 0; i < s->count; i++) {
        lf_problem *p = &s->problems[s->by_mass[i / s->sources] * s->sources + i % s->sources];
        if (s->params.has_guess && s->params.heavy_quark_tolerance == 0 && p->source2 != 0)
            LF_TRY(accept_if_good(s, p));
        if (!p->has_had_pass && !p->has_converged)
            s->queue[queued++] = p;
    }
    LF_TRY(run_passes(s, queued, 0));
    for (lf_problem *p = s->problems; p < s->problems + s->count; p++)
        LF_TRY(lf_problem_recover(s->action, &s->params, p, &s->link_seconds));
    LF_TRY(refine_slices(s));
    for (lf_problem *p = s->problems; p < s->problems + s->count; p++)
        if (p->unit != 1)
            LF_TRY(restore_scale(s, p));
    return LF_OK;
}

static lf_status measure_source(const solution *s, lf_problem *p)
{
    double largest[2] = {0};
    /* Only multi-shift CG needs to tell the parities apart. */
    const bool by_parity = s->params.mass_count > 1;
    for (int odd = 0; odd <= by_parity; odd++)
        LF_TRY(lf_blas_run(
            "s = max(x)", by_parity ? LF_EVEN << odd : LF_PARITY_DEFAULT,
            (lf_arg[]){lf_arg_field("x", &p->b), lf_arg_result("s", &largest[odd]), lf_arg_end()}));
    const double most = fmax(largest[0], largest[1]);
    if (!isfinite(largest[0] + largest[1]))
        return LF_FAIL(&s->context->error, LF_ERR_NUMERIC, "the source is not finite");
    if (most != 0 && (most < 1e-250 || most > 1e250))
        return LF_FAIL(&s->context->error, LF_ERR_NUMERIC,
                       "the source's largest part is %g; allowed: 1e-250 to 1e250", most);
    p->lit = largest[0] == 0 ? LF_ODD : largest[1] == 0 && by_parity ? LF_EVEN : LF_BOTH;
    p->unit = most != 0 ? ldexp(1, -ilogb(most)) : 1;
    const lf_arg args[] = {lf_arg_field("b", &p->b), lf_arg_real("a", p->unit),
                           lf_arg_result("b2", &p->source2), lf_arg_end()};
    return lf_blas_run("b2 = norm2(a*b)", LF_PARITY_DEFAULT, args);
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
static double slice_tolerance(const lf_solve_params *params)
{
    return params->residual_only ? 0 : fmin(LF_SLICE_FACTOR * params->tolerance, 0.5);
}

/* Everything is checked before any x is written. */
static lf_status pose_problems(solution *s, const lf_field *x, const lf_field *b)
{
    for (int i = 0; i < s->count; i++) {
        lf_problem *p = &s->problems[i];
        if (i < s->sources) {
            *p = (lf_problem){.b = lf_field_member(b, i),
                              .report = {.inner = s->params.inner, .method = s->action->method}};
            LF_TRY(measure_source(s, p));
        }
        *p = s->problems[i % s->sources];
        p->x = lf_field_member(x, i);
        p->empty_slices = s->action->has_open_time;
        p->mass = s->params.masses[i / s->sources];
        p->has_converged = p->source2 == 0;
        p->slice_tolerance = p->has_converged ? 0 : slice_tolerance(&s->params);
        p->report.slice_error = p->slice_tolerance != 0 ? INFINITY : 0;
        if (s->params.has_guess)
            LF_TRY(check_guess(s, p));
    }
    for (lf_problem *p = s->problems; p < s->problems + s->count; p++)
        LF_TRY(s->params.has_guess && p->source2 != 0 ? lf_blas_scale(p->unit, &p->x) : lf_field_zero(&p->x));
    for (int i = 0; i < s->params.mass_count; i++) {
        int place = i;
        for (; place > 0 && s->params.masses[s->by_mass[place - 1]] > s->params.masses[i]; place--)
            s->by_mass[place] = s->by_mass[place - 1];
        s->by_mass[place] = i;
    }
    return LF_OK;
}

static void explain_shortfall(const lf_solve_params *params, const lf_problem *p, lf_error *error)
{
    const lf_solve_report *r = &p->report;
    lf_error_set(error, "%s %s after %" PRId64 " iterations", lf_method_name(r->method),
                 r->iterations < params->max_iterations ? "stagnated" : "reached its iteration limit",
                 r->iterations);
    if (!(r->residual <= params->tolerance))
        lf_error_set(error, "%s, at a true residual of %.3e; the tolerance is %.3e", error->message,
                     r->residual, params->tolerance);
    else if (!(r->heavy_quark_residual <= params->heavy_quark_tolerance))
        lf_error_set(error, "%s, at a heavy-quark residual of %.3e; the tolerance is %.3e", error->message,
                     r->heavy_quark_residual, params->heavy_quark_tolerance);
    else if (p->is_out_of_range)
        lf_error_set(error, "on the time slices %s, the solution's square is below the range of a double",
                     p->wrong_slices);
    else
        lf_error_set(error, "%s, before the time slices %s were right to %.0e", error->message,
                     p->wrong_slices, p->slice_tolerance);
}

static lf_status judge(const solution *s)
{
    const lf_problem *p = s->problems;
    while (p < s->problems + s->count && p->has_converged)
        p++;
    if (p == s->problems + s->count)
        return LF_OK;
    lf_error *error = &s->context->error;
    explain_shortfall(&s->params, p, error);
    if (s->count > 1 && p->mass == 0)
        lf_error_set(error, "source %d: %s", (int)(p - s->problems), error->message);
    else if (s->count > 1)
        lf_error_set(error, "mass %g, source %d: %s", p->mass, (int)(p - s->problems) % s->sources,
                     error->message);
    return LF_ERR_CONVERGENCE;
}

static lf_status solve(solution *s, const lf_field *x, const lf_field *b, lf_solve_report *reports)
{
    LF_TRY(lf_context_wait(s->context));
    const double start = lf_context_working_seconds(s->context);
    LF_TRY(pose_problems(s, x, b));
    LF_TRY(solve_all(s));
    LF_TRY(lf_context_wait(s->context));
    const double seconds = lf_context_working_seconds(s->context) - start - s->link_seconds;
    for (int i = 0; i < s->count; i++) {
        lf_solve_report *own = &s->problems[i].report;
        own->seconds = seconds;
        own->link_seconds = s->link_seconds;
        own->converged = s->problems[i].has_converged;
        lf_solve_report_export(reports, i, own);
    }
    return judge(s);
}

static lf_status complete_params(lf_context *context, lf_solve_params *p)
{
    p->tolerance = p->tolerance != 0 ? p->tolerance : LF_DEFAULT_TOLERANCE;
    p->max_iterations = p->max_iterations ? p->max_iterations : 100000;
    if (!(p->tolerance > 0 && isfinite(p->tolerance)))
        return LF_REFUSE(context, "the tolerance is %g; it must be positive", p->tolerance);
    if (!(p->heavy_quark_tolerance >= 0 && isfinite(p->heavy_quark_tolerance)))
        return LF_REFUSE(context, "the heavy-quark tolerance is %g; it must be positive, or 0 for none",
                         p->heavy_quark_tolerance);
    if (p->max_iterations < 0)
        return LF_REFUSE(context, "the iteration limit is %" PRId64 "; it must be positive",
                         p->max_iterations);
    if ((unsigned)p->inner > LF_HALF)
        return LF_REFUSE(context, "the inner precision must be double, single or half");
    const double choices[] = {p->tolerance,    (double)p->max_iterations,
                              p->inner,        p->heavy_quark_tolerance,
                              p->has_guess,    p->normal,
                              p->method,       p->schur,
                              p->residual_only};
    lf_subject subject = lf_subject_of("the solver's parameters", choices, sizeof choices);
    subject.hash += lf_subject_of(NULL, p->masses, (size_t)p->mass_count * sizeof *p->masses).hash;
    return lf_job_meet(context, subject, NULL);
}

lf_status lf_solve_without_masses(lf_context *context, lf_solve_params *params)
{
    if (params->mass != 0 || params->masses || params->mass_count || params->normal)
        return LF_REFUSE(context, "masses and the form of the normal operator are for staggered quarks; this "
                                  "operator has its own kappa or mass");
    if ((unsigned)params->method > LF_CG)
        return LF_REFUSE(context, "the method must be BiCGStab or CG");
    params->masses = &params->mass;
    params->mass_count = 1;
    return LF_OK;
}

lf_status lf_solve(const lf_quark_action *action, const lf_solve_params *params, lf_field *x,
                   const lf_field *b, lf_solve_report *reports)
{
    lf_context *context = action->context;
    solution s = {.action = action, .context = context, .params = *params};
    LF_TRY(complete_params(context, &s.params));
    LF_TRY(
        lf_params_start_report(context, &(lf_solve_report){0}, sizeof *reports, reports, "lf_solve_report"));
    if (x->params.precision != LF_DOUBLE || b->params.precision != LF_DOUBLE || x->params.order == LF_COUNTS)
        return LF_REFUSE(
            context, "the source and the solution must be in double precision; \"inner\" chooses the rest");
    if (x->params.basis != b->params.basis)
        return LF_REFUSE(context, "the source and the solution must be in the same gamma basis");
    s.sources = b->params.count;
    s.count = x->params.count;
    if ((int64_t)s.sources * s.params.mass_count != s.count)
        return LF_REFUSE(context, "x is a set of %d, for %d sources and %d masses", s.count, s.sources,
                         s.params.mass_count);
    lf_problem *problems = s.problems = calloc((size_t)s.count, sizeof *problems);
    lf_problem **queue = s.queue = calloc((size_t)s.count, sizeof(lf_problem *));
    int *by_mass = s.by_mass = calloc((size_t)s.params.mass_count, sizeof *by_mass);
    const lf_status status =
        problems && queue && by_mass ? solve(&s, x, b, reports) : LF_NO_MEMORY(&context->error);
    free(problems);
    free(queue);
    free(by_mass);
    return status;
}
