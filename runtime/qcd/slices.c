/* Rounding near the source leaves a residual that dwarfs the far slices. So each round of refinement drops
 * the residual of the slices that are right, and solves for a correction to the rest, scaled up to order one.
 */
#include "runtime/qcd/slices.h"
#include "runtime/qcd/heavy_quark.h"

#include <latforge/blas.h>
#include <latforge/boundary.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Squares of smaller solutions, as in a correlator, leave the range of a double. */
static const double least_solution = 1e-150;

enum { MAX_STALLS = 3 };

/* The norms of each time slice, and by what factor it misses its tolerances. */
typedef struct {
    int count;
    double *x, *r, *heavy_quark, *excess;
    bool is_out_of_range;
} slice_norms;

/* The problem for a correction to another's solution. */
typedef struct {
    lf_problem *whole, part;
    lf_field *defect, *x;
    double excess;    /* of the worst slice */
    double last_norm; /* of the part's source in the round before */
    int stalls;
} correction;

static lf_status allocate_norms(const lf_problem *p, slice_norms *n)
{
    const int count = p->x.lattice->shape.dims[3];
    double *all = calloc(4 * (size_t)count, sizeof *all);
    if (!all)
        return LF_NO_MEMORY(&p->x.owned.context->error);
    *n = (slice_norms){count, all, all + count, all + 2 * count, all + 3 * count, false};
    return LF_OK;
}

/* A slice may vanish by symmetry, as the middle one of a free field does. Its residual then cannot fall below
 * the rounding of its neighbours. */
static bool is_at_rounding(const slice_norms *n, int t)
{
    return n->r[t] <= 1e-14 * (n->x[(t + n->count - 1) % n->count] + n->x[(t + 1) % n->count]);
}

/* A slice's relative error over its relative residual. It grows with the condition number, which shows in the
 * iterations that the residual takes to fall by e. docs/solver.md has the measurements behind the formula. */
static double amplification(const lf_problem *p)
{
    const double n = (double)p->report.iterations / log(LF_SLICE_FACTOR / p->slice_tolerance);
    return fmax(4, 1 + (p->report.method == LF_BICGSTAB ? 2.5 * n : 2 * sqrt(n)));
}

static lf_status measure(lf_problem *p, const lf_field *defect, slice_norms *n)
{
    const double magnification = 0x1p400; /* keeps the squares of the smallest residuals in range */
    const lf_arg args[] = {lf_arg_field("x", &p->x),        lf_arg_field("r", defect),
                           lf_arg_real("a", magnification), lf_arg_result("x2", n->x),
                           lf_arg_result("r2", n->r),       lf_arg_end()};
    LF_TRY(lf_blas_run_slices("x2 = norm2(a*x); r2 = norm2(a*r)", LF_BOTH, args));
    double solution = 0;
    for (int t = 0; t < n->count; t++) {
        n->x[t] = sqrt(n->x[t]) / magnification;
        n->r[t] = sqrt(n->r[t]) / magnification;
        solution = hypot(solution, n->x[t]);
    }
    p->report.slice_error = 0;
    n->is_out_of_range = false;
    memset(n->excess, 0, (size_t)n->count * sizeof *n->excess);
    for (int t = 0; t < n->count && p->slice_tolerance != 0; t++) {
        const double estimate = amplification(p) * (n->r[t] / sqrt(p->source2)) / (n->x[t] / solution);
        double error = is_at_rounding(n, t) ? 0 : isnan(estimate) ? INFINITY : estimate;
        if (n->x[t] > 0 && n->x[t] < least_solution) {
            n->is_out_of_range |= error <= p->slice_tolerance;
            error = INFINITY;
        }
        p->report.slice_error = fmax(p->report.slice_error, error);
        n->excess[t] = error / p->slice_tolerance;
    }
    return LF_OK;
}

lf_status lf_slices_measure(lf_problem *p, const lf_field *defect)
{
    slice_norms n;
    if (p->slice_tolerance == 0)
        return LF_OK;
    LF_TRY(allocate_norms(p, &n));
    const lf_status status = measure(p, defect, &n);
    free(n.x);
    return status;
}

/* The slices that the solution has not reached yet are wrong too, though they have no residual. */
static bool is_wrong(const lf_problem *p, const slice_norms *n, int t)
{
    return n->excess[t] > 1 || (n->x[t] == 0 && t >= p->empty_slices && t < n->count - p->empty_slices);
}

static void name_wrong_slices(lf_problem *p, const slice_norms *n)
{
    lf_error list = {""};
    for (int first = 0, end; first < n->count; first = end + 1) {
        for (end = first; end < n->count && is_wrong(p, n, end);)
            end++;
        if (end > first)
            lf_error_set(&list, "%s%s%d", list.message, *list.message ? ", " : "", first);
        if (end > first + 1)
            lf_error_set(&list, "%s to %d", list.message, end - 1);
    }
    snprintf(p->wrong_slices, sizeof p->wrong_slices, "%.*s", (int)sizeof p->wrong_slices - 1, list.message);
    p->is_out_of_range = n->is_out_of_range;
}

/* Zeroes the defect where the slices are right with room to spare, and gives the norm of what is left. */
static lf_status drop_right_slices(const correction *c, const slice_norms *n, double *norm)
{
    *norm = 0;
    for (int first = 0, end; first < n->count; first = end + 1) {
        for (end = first; end < n->count && n->excess[end] <= 0.1;)
            end++;
        if (end > first)
            LF_TRY(lf_spinor_zero_slices(c->defect, first, end - 1));
        *norm = hypot(*norm, end < n->count ? n->r[end] : 0);
    }
    return LF_OK;
}

static lf_status add_heavy_quark(const lf_quark_action *action, double tolerance, const correction *c,
                                 slice_norms *n)
{
    lf_problem *p = c->whole;
    LF_TRY(lf_heavy_quark_of_defect(p, action->parity, c->defect, n->heavy_quark,
                                    &p->report.heavy_quark_residual));
    for (int t = 0; t < n->count; t++)
        n->excess[t] = fmax(n->excess[t], n->heavy_quark[t] / tolerance);
    return LF_OK;
}

/* Judges the solution as it stands, and poses the next correction if it needs one and can have one. */
static lf_status pose(const lf_quark_action *action, const lf_solve_params *params, correction *c,
                      slice_norms *n, bool *is_needed)
{
    lf_problem *p = c->whole;
    double norm;
    LF_TRY(action->defect(action->op, p, &p->x, c->defect, &p->report.residual));
    LF_TRY(measure(p, c->defect, n));
    if (params->heavy_quark_tolerance != 0)
        LF_TRY(add_heavy_quark(action, params->heavy_quark_tolerance, c, n));
    const bool has_small_residual = p->report.residual <= params->tolerance;
    p->has_converged = has_small_residual && p->report.slice_error <= p->slice_tolerance &&
                       p->report.heavy_quark_residual <= params->heavy_quark_tolerance;
    c->excess = 1;
    for (int t = 0; t < n->count; t++)
        c->excess = fmax(c->excess, n->excess[t]);
    *is_needed = false;
    if (p->has_converged)
        return LF_OK;
    name_wrong_slices(p, n);
    norm = p->report.residual * sqrt(p->source2);
    if (has_small_residual)
        LF_TRY(drop_right_slices(c, n, &norm));
    c->stalls += !(norm < c->last_norm / 2);
    c->last_norm = norm;
    if (n->is_out_of_range || !(norm > 1e-250) || c->stalls >= MAX_STALLS ||
        p->report.iterations >= params->max_iterations)
        return LF_OK;
    const double unit = ldexp(1, -ilogb(norm));
    c->part = (lf_problem){.x = *c->x,
                           .b = *c->defect,
                           .mass = p->mass,
                           .unit = unit,
                           .source2 = (unit * norm) * (unit * norm),
                           .lit = LF_BOTH,
                           .report = p->report};
    *is_needed = true;
    return lf_field_zero(c->x);
}

typedef struct {
    const lf_solve_params *params;
    double residual;
} progress_relay;

/* The caller hears of the residual of its own system, which a correction hardly changes. */
static void relay_progress(int64_t iterations, double residual, void *data)
{
    (void)residual;
    const progress_relay *relay = data;
    relay->params->progress(iterations, relay->residual, relay->params->progress_data);
}

/* One pass for all, as deep as the worst needs, in the highest precision that any has reached. */
static lf_status correct(const lf_quark_action *action, const lf_solve_params *params,
                         correction *const *corrections, int count, double *link_seconds)
{
    lf_problem *parts[LF_CG_SYSTEMS];
    progress_relay relay = {params, 0};
    lf_solve_params deeper = *params;
    lf_solve_report worst = corrections[0]->part.report;
    deeper.tolerance = 0.1;
    deeper.heavy_quark_tolerance = 0;
    deeper.normal = worst.normal == LF_GATHER ? LF_GATHER : params->normal; /* its kernels are at hand */
    deeper.progress = params->progress ? relay_progress : NULL;
    deeper.progress_data = &relay;
    for (int i = 0; i < count; i++) {
        const lf_problem *p = corrections[i]->whole;
        deeper.tolerance = fmin(deeper.tolerance, 0.1 / corrections[i]->excess);
        relay.residual = fmax(relay.residual, p->report.residual);
        worst.inner = p->report.inner < worst.inner ? p->report.inner : worst.inner;
        worst.method = p->report.method > worst.method ? p->report.method : worst.method;
    }
    deeper.tolerance = fmax(deeper.tolerance, LF_DEFAULT_TOLERANCE);
    for (int i = 0; i < count; i++) {
        parts[i] = &corrections[i]->part;
        parts[i]->report.inner = worst.inner;
        parts[i]->report.method = worst.method;
    }
    LF_TRY(lf_solve_pass(action, &deeper, parts, count, 0, link_seconds));
    for (int i = 0; i < count; i++) {
        LF_TRY(lf_problem_recover(action, &deeper, parts[i], link_seconds));
        corrections[i]->whole->report = parts[i]->report;
        if (parts[i]->report.residual < 1)
            LF_TRY(lf_blas_axpy(1 / parts[i]->unit, &parts[i]->x, &corrections[i]->whole->x));
    }
    return LF_OK;
}

static lf_status refine(const lf_quark_action *action, const lf_solve_params *params, correction *all,
                        int count, slice_norms *n, double *link_seconds)
{
    correction *active[LF_CG_SYSTEMS];
    for (int i = 0; i < count; i++) {
        active[i] = &all[i];
        LF_TRY(lf_field_create_like(&all[i].whole->b, LF_DOUBLE, LF_BOTH, &all[i].defect));
        LF_TRY(lf_field_create_like(&all[i].whole->b, LF_DOUBLE, LF_BOTH, &all[i].x));
    }
    for (;;) {
        int needed = 0;
        for (int i = 0; i < count; i++) {
            bool is_needed;
            LF_TRY(pose(action, params, active[i], n, &is_needed));
            if (is_needed)
                active[needed++] = active[i];
        }
        count = needed;
        if (!count)
            return LF_OK;
        LF_TRY(correct(action, params, active, count, link_seconds));
    }
}

lf_status lf_slices_refine(const lf_quark_action *action, const lf_solve_params *params,
                           lf_problem *const *problems, int count, double *link_seconds)
{
    correction all[LF_CG_SYSTEMS];
    slice_norms n;
    LF_TRY(allocate_norms(problems[0], &n));
    for (int i = 0; i < count; i++)
        all[i] = (correction){.whole = problems[i], .last_norm = INFINITY};
    const lf_status status = refine(action, params, all, count, &n, link_seconds);
    for (int i = 0; i < count; i++) {
        lf_field_destroy(all[i].defect);
        lf_field_destroy(all[i].x);
    }
    free(n.x);
    return status;
}
