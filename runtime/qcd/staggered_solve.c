/* M x = b by even-odd CG.
 *
 * For any x_e, setting x_o = (b_o - D x_e) / 2m solves the odd equations, and leaves on the even sites
 * r = b_e - 2m x_e - D x_o. Adding 2m z to x_e takes (4m^2 - D D) z from r, so CG works on the residual of M
 * itself, and each reliable update measures the very number that the tolerance is about. */
#include "runtime/qcd/cg.h"
#include "runtime/qcd/staggered.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const lf_staggered *op;
    lf_precision inner;
    double mass;
    double unit; /* a power of two that brings b to order one, so that no scale of b changes the solve */
    lf_field *x;
    const lf_field *b;
    lf_field *rest;     /* double, on both parities */
    lf_field *half_way; /* D p, on the odd sites */
    lf_kernel *out_hop, *back_hop, *exact_hop, *add_kernel, *exact_kernel, *narrow_kernel;
} even_odd;

static lf_status apply_normal(void *data, lf_field *ap, const lf_field *p, double *pap)
{
    even_odd *s = data;
    LF_TRY(lf_staggered_hop(s->op, &s->out_hop, (lf_hop){s->inner, LF_ODD, .out = s->half_way, .in = p}));
    const lf_hop back = {
        s->inner,  LF_EVEN, .dagger = true, .out = ap, .in = s->half_way, .x = p, .a = 4 * s->mass * s->mass,
        .dot = pap};
    return lf_staggered_hop(s->op, &s->back_hop, back);
}

/* rest = b - D x on the sites of `parity` */
static lf_status source_less_hop(even_odd *s, lf_parity parity)
{
    const lf_hop hop = {LF_DOUBLE,  parity,    .dagger = true, .out = s->rest,
                        .in = s->x, .x = s->b, .a = s->unit};
    return lf_staggered_hop(s->op, &s->exact_hop, hop);
}

static lf_status correct(void *data, const lf_field *z, lf_field *r, double *r2, double *true2)
{
    even_odd *s = data;
    const double diagonal = 2 * s->mass;
    double odd2, unused;
    if (z)
        LF_TRY(lf_axpby(&s->add_kernel, LF_EVEN, s->x, diagonal, z, 1, s->x, NULL));
    LF_TRY(source_less_hop(s, LF_ODD));
    LF_TRY(lf_axpby(&s->exact_kernel, LF_ODD, s->x, 1 / diagonal, s->rest, 0, s->x, &unused));
    LF_TRY(lf_axpby(&s->exact_kernel, LF_ODD, s->rest, -diagonal, s->x, 1, s->rest, &odd2));
    LF_TRY(source_less_hop(s, LF_EVEN));
    LF_TRY(lf_axpby(&s->narrow_kernel, LF_EVEN, r, -diagonal, s->x, 1, s->rest, r2));
    *true2 = *r2 + odd2;
    return LF_OK;
}

/* Sets the unit, and gives the squared norm of b in it: 0 only for a zero source. */
static lf_status measure_source(even_odd *s, double *source2)
{
    double largest = 0;
    const lf_arg args[] = {lf_arg_field("x", s->b), lf_arg_result("largest", &largest), lf_arg_end()};
    LF_TRY(lf_kernel_run("norm2", NULL, LF_BOTH, args));
    lf_error *error = &s->op->owned.context->error;
    if (!isfinite(largest))
        return LF_FAIL(error, LF_ERR_NUMERIC, "the source is not finite");
    if (largest != 0 && (largest < 1e-250 || largest > 1e250))
        return LF_FAIL(error, LF_ERR_NUMERIC, "the source's largest part is %g; allowed: 1e-250 to 1e250",
                       largest);
    s->unit = largest != 0 ? ldexp(1, -ilogb(largest)) : 1;
    lf_kernel *kernel = NULL;
    return lf_axpby(&kernel, LF_BOTH, s->rest, s->unit, s->b, 0, s->rest, source2);
}

static lf_status solve(even_odd *s, const lf_solve_params *params, lf_solve_report *report)
{
    lf_cg_system system = {s, apply_normal, correct, 0, NULL};
    LF_TRY(lf_field_create_like(s->b, LF_DOUBLE, LF_BOTH, &s->rest));
    LF_TRY(measure_source(s, &system.source2));
    LF_TRY(lf_field_zero(s->x));
    if (system.source2 == 0)
        return LF_OK;
    /* Links are nine tenths of the traffic, so vectors gain more from single's accuracy than from half's
     * size. */
    LF_TRY(lf_field_create_like(s->b, s->inner == LF_DOUBLE ? LF_DOUBLE : LF_SINGLE, LF_ODD, &s->half_way));
    system.model = s->half_way;
    const lf_status status = lf_cg_solve(&system, params, report);
    if (status && status != LF_ERR_CONVERGENCE)
        return status;
    /* Tuning may overwrite the message of a solve that fell short. */
    const lf_error shortfall = s->op->owned.context->error;
    lf_kernel *kernel = NULL;
    double unused;
    if (s->unit != 1)
        LF_TRY(lf_axpby(&kernel, LF_BOTH, s->x, 1 / s->unit, s->x, 0, s->rest, &unused));
    s->op->owned.context->error = shortfall;
    return status;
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
    lf_solve_params p;
    lf_solve_report outcome;
    LF_TRY(complete_params(context, &p, params));
    LF_TRY(lf_params_start_report(context, &outcome, sizeof outcome, report, "lf_solve_report"));
    LF_TRY(lf_staggered_check_fields(op, x, b));
    if (x->params.precision != LF_DOUBLE || b->params.precision != LF_DOUBLE)
        return LF_REFUSE(
            context, "the source and the solution must be in double precision; \"inner\" chooses the rest");

    LF_TRY(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    LF_TRY(lf_staggered_prepare(op, p.inner));
    LF_TRY(lf_context_wait(context));
    const double prepared = lf_context_working_seconds(context);
    even_odd system = {.op = op, .inner = p.inner, .mass = p.mass, .x = x, .b = b};
    const lf_status status = solve(&system, &p, &outcome);
    lf_field_destroy(system.rest);
    lf_field_destroy(system.half_way);
    LF_TRY(lf_context_wait(context));

    outcome.seconds = lf_context_working_seconds(context) - prepared;
    outcome.link_seconds = prepared - start;
    outcome.inner = p.inner;
    outcome.inner_reconstruct = lf_staggered_reconstruct(op, p.inner);
    lf_params_export(report, &outcome);
    return status;
}
