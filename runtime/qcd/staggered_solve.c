/* M x = b by even-odd CG.
 *
 * For any x_e, setting x_o = (b_o - D x_e) / 2m solves the odd equations, and leaves on the even sites
 * r = b_e - 2m x_e - D x_o. Adding 2m z to x_e takes (4m^2 - D D) z from r, so CG works on the residual of M
 * itself, and each reliable update measures the very number that the tolerance is about. */
#include "generator/storage.h"
#include "runtime/qcd/cg.h"
#include "runtime/qcd/staggered.h"

#include <inttypes.h>
#include <latforge/blas.h>
#include <math.h>

/* One pass of CG on M x = unit b, from x = 0. */
typedef struct {
    const lf_staggered *op;
    lf_precision inner;
    double mass, unit;
    lf_field *x;
    const lf_field *b;
    lf_field *rest;     /* double, on both parities */
    lf_field *half_way; /* D p, on the odd sites */
} even_odd;

typedef struct {
    lf_staggered *op;
    lf_solve_params params;
    lf_solve_report report;
    double unit;    /* a power of two that brings b to order one, so that no scale of b changes the solve */
    double source2; /* the squared norm of unit b */
    lf_field *x;
    const lf_field *b;
    lf_field *rest, *defect, *correction; /* the last two only once a pass has stalled */
} solution;

static lf_status apply_normal(void *data, lf_field *ap, const lf_field *p, double *pap)
{
    const even_odd *s = data;
    LF_TRY(lf_staggered_hop(s->op, (lf_hop){s->inner, LF_ODD, .out = s->half_way, .in = p}));
    return lf_staggered_hop(s->op, (lf_hop){s->inner, LF_EVEN, .dagger = true, .out = ap, .in = s->half_way,
                                            .x = p, .a = 4 * s->mass * s->mass, .dot = pap});
}

/* out = unit b - D x */
static lf_status source_less_hop(const lf_staggered *op, lf_parity parity, lf_field *out, double unit,
                                 const lf_field *b, const lf_field *x)
{
    return lf_staggered_hop(
        op, (lf_hop){LF_DOUBLE, parity, .dagger = true, .out = out, .in = x, .x = b, .a = unit});
}

/* r = rest - 2m x, and its squared norm. */
static lf_status less_mass_term(lf_parity parity, lf_field *r, const lf_field *rest, double mass,
                                const lf_field *x, double *r2)
{
    const lf_arg args[] = {lf_arg_field("r", r),       lf_arg_field("rest", rest), lf_arg_field("x", x),
                           lf_arg_real("a", 2 * mass), lf_arg_result("r2", r2),    lf_arg_end()};
    return lf_blas("r = rest - a*x; r2 = norm2(r)", parity, args);
}

static lf_status correct(void *data, const lf_field *z, lf_field *r, double *r2, double *true2)
{
    const even_odd *s = data;
    const lf_arg x = lf_arg_field("x", s->x), a = lf_arg_real("a", 2 * s->mass);
    double odd2 = 0;
    if (z)
        LF_TRY(lf_blas("x += a*z", LF_EVEN, (lf_arg[]){x, a, lf_arg_field("z", z), lf_arg_end()}));
    LF_TRY(source_less_hop(s->op, LF_ODD, s->rest, s->unit, s->b, s->x));
    LF_TRY(
        lf_blas("x = rest/a; r2 = norm2(rest - a*x)", LF_ODD,
                (lf_arg[]){x, a, lf_arg_field("rest", s->rest), lf_arg_result("r2", &odd2), lf_arg_end()}));
    LF_TRY(source_less_hop(s->op, LF_EVEN, s->rest, s->unit, s->b, s->x));
    LF_TRY(less_mass_term(LF_EVEN, r, s->rest, s->mass, s->x, r2));
    *true2 = *r2 + odd2;
    return LF_OK;
}

static lf_status prepare_links(solution *s)
{
    lf_context *context = s->op->owned.context;
    LF_TRY(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    LF_TRY(lf_staggered_prepare(s->op, s->report.inner));
    LF_TRY(lf_context_wait(context));
    s->report.link_seconds += lf_context_working_seconds(context) - start;
    s->report.inner_reconstruct = lf_staggered_reconstruct(s->op, s->report.inner);
    return LF_OK;
}

static lf_status run_pass(solution *s, lf_field *x, double unit, const lf_field *b)
{
    even_odd pass = {s->op, s->report.inner, s->params.mass, unit, x, b, s->rest, NULL};
    LF_TRY(prepare_links(s));
    LF_TRY(lf_field_zero(x));
    /* Links are nine tenths of the traffic, so vectors gain more from single's accuracy than from half's
     * size. */
    LF_TRY(lf_field_create_like(b, pass.inner == LF_DOUBLE ? LF_DOUBLE : LF_SINGLE, LF_ODD, &pass.half_way));
    const lf_cg_system system = {&pass,      apply_normal,  correct,
                                 s->source2, pass.half_way, pass.inner != LF_DOUBLE};
    const lf_status status = lf_cg_solve(&system, &s->params, &s->report);
    lf_field_destroy(pass.half_way);
    return status;
}

/* defect = unit b - M x, and its relative size. */
static lf_status measure_defect(const solution *s, const lf_field *x, double *residual)
{
    double defect2 = 0;
    LF_TRY(source_less_hop(s->op, LF_BOTH, s->defect, s->unit, s->b, x));
    LF_TRY(less_mass_term(LF_BOTH, s->defect, s->defect, s->params.mass, x, &defect2));
    *residual = sqrt(defect2 / s->source2);
    return LF_OK;
}

static void step_up(solution *s)
{
    lf_error note;
    lf_error_set(&note, "CG stalled at a residual of %.1e with %s inside, and goes on in %s",
                 s->report.residual, lf_vocabulary_name(&lf_precisions, s->report.inner),
                 lf_vocabulary_name(&lf_precisions, (int)s->report.inner - 1));
    lf_context_warn(s->op->owned.context, note.message);
    s->report.inner--;
}

/* A pass stalls when its inner precision is too coarse, or when dividing by 2m has magnified the rounding of
 * x_o. So the next is one precision up, and solves for a correction to both parities, which is kept if it
 * helps. */
static lf_status refine(solution *s)
{
    lf_solve_report *report = &s->report;
    double best = 1, next = 1;
    LF_TRY(lf_field_create_like(s->b, LF_DOUBLE, LF_BOTH, &s->defect));
    LF_TRY(lf_field_create_like(s->b, LF_DOUBLE, LF_BOTH, &s->correction));
    if (!(report->residual < 1))
        LF_TRY(lf_field_zero(s->x));
    for (bool is_stuck = false;;) {
        LF_TRY(measure_defect(s, s->x, &best));
        report->residual = best;
        if (best <= s->params.tolerance)
            return LF_OK;
        if (is_stuck || report->iterations >= s->params.max_iterations)
            return LF_ERR_CONVERGENCE;
        if (report->inner != LF_DOUBLE)
            step_up(s);
        const lf_status status = run_pass(s, s->correction, 1, s->defect);
        if (status && status != LF_ERR_CONVERGENCE)
            return status;
        LF_TRY(lf_axpy(1, s->x, s->correction));
        LF_TRY(measure_defect(s, s->correction, &next));
        if (next < best)
            LF_TRY(lf_field_copy(s->x, s->correction));
        is_stuck = report->inner == LF_DOUBLE && !(next < best / 2);
    }
}

/* Sets the unit and the source's norm in it, which is 0 only for a zero source. */
static lf_status measure_source(solution *s)
{
    double largest = 0;
    LF_TRY(lf_max(s->b, &largest));
    lf_error *error = &s->op->owned.context->error;
    if (!isfinite(largest))
        return LF_FAIL(error, LF_ERR_NUMERIC, "the source is not finite");
    if (largest != 0 && (largest < 1e-250 || largest > 1e250))
        return LF_FAIL(error, LF_ERR_NUMERIC, "the source's largest part is %g; allowed: 1e-250 to 1e250",
                       largest);
    s->unit = largest != 0 ? ldexp(1, -ilogb(largest)) : 1;
    const lf_arg args[] = {lf_arg_field("b", s->b), lf_arg_real("a", s->unit),
                           lf_arg_result("b2", &s->source2), lf_arg_end()};
    return lf_blas("b2 = norm2(a*b)", LF_BOTH, args);
}

static lf_status solve(solution *s)
{
    LF_TRY(measure_source(s));
    if (s->source2 == 0)
        return lf_field_zero(s->x);
    LF_TRY(lf_field_create_like(s->b, LF_DOUBLE, LF_BOTH, &s->rest));
    lf_status status = run_pass(s, s->x, s->unit, s->b);
    if (status == LF_ERR_CONVERGENCE && s->report.iterations < s->params.max_iterations)
        status = refine(s);
    if (status && status != LF_ERR_CONVERGENCE)
        return status;
    if (s->unit != 1)
        LF_TRY(lf_scale(1 / s->unit, s->x));
    if (!status)
        return LF_OK;
    return LF_FAIL(&s->op->owned.context->error, status,
                   "CG %s after %" PRId64 " iterations, at a true residual of %.3e; the tolerance is %.3e",
                   s->report.iterations < s->params.max_iterations ? "stagnated"
                                                                   : "reached its iteration limit",
                   s->report.iterations, s->report.residual, s->params.tolerance);
}

/* A CPU is limited by arithmetic, which narrow links only add to. On a GPU the links are as narrow as they
 * can be while their rounding stays well below the mass, and its square well within the range of a float. */
static lf_precision usual_inner(const lf_context *context, double mass)
{
    if (context->info.backend == LF_BACKEND_HOST || mass < 1e-5 || mass > 1e3)
        return LF_DOUBLE;
    return mass < 1e-3 ? LF_SINGLE : LF_HALF;
}

static lf_status complete_params(lf_context *context, lf_solve_params *p, const lf_solve_params *given)
{
    LF_TRY(lf_params_import(context, p, sizeof *p, given, "lf_solve_params"));
    p->tolerance = p->tolerance != 0 ? p->tolerance : LF_DEFAULT_TOLERANCE;
    p->max_iterations = p->max_iterations ? p->max_iterations : 100000;
    p->inner = p->inner ? p->inner : usual_inner(context, p->mass);
    if (!(p->mass > 0 && isfinite(p->mass)))
        return LF_REFUSE(context, "the mass is %g; it must be positive", p->mass);
    if (!(p->tolerance > 0 && isfinite(p->tolerance)))
        return LF_REFUSE(context, "the tolerance is %g; it must be positive", p->tolerance);
    if (p->max_iterations < 0)
        return LF_REFUSE(context, "the iteration limit is %" PRId64 "; it must be positive",
                         p->max_iterations);
    if ((unsigned)p->inner > LF_HALF)
        return LF_REFUSE(context, "the inner precision must be double, single or half");
    return LF_OK;
}

lf_status lf_staggered_solve(lf_staggered *op, const lf_solve_params *params, lf_field *x, const lf_field *b,
                             lf_solve_report *report)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    LF_COLLECTIVE(context, lf_staggered_solve(op, params, x, b, report));
    solution s = {.op = op, .x = x, .b = b};
    LF_TRY(complete_params(context, &s.params, params));
    LF_TRY(lf_params_start_report(context, &s.report, sizeof s.report, report, "lf_solve_report"));
    LF_TRY(lf_staggered_check_fields(op, x, b));
    if (x->params.precision != LF_DOUBLE || b->params.precision != LF_DOUBLE)
        return LF_REFUSE(
            context, "the source and the solution must be in double precision; \"inner\" chooses the rest");

    const double choices[] = {s.params.mass, s.params.tolerance, (double)s.params.max_iterations,
                              s.params.inner};
    LF_TRY(lf_job_meet(context, lf_subject_of("the solver's parameters", choices, sizeof choices), NULL));
    LF_TRY(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    s.report.inner = s.params.inner;
    const lf_status status = solve(&s);
    lf_field_destroy(s.rest);
    lf_field_destroy(s.defect);
    lf_field_destroy(s.correction);
    LF_TRY(lf_context_wait(context));
    s.report.seconds = lf_context_working_seconds(context) - start - s.report.link_seconds;
    lf_params_export(report, &s.report);
    return status;
}
