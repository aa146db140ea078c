/* Rounding near the source leaves a residual that dwarfs the far slices. So each round of refinement drops
 * the residual of the slices that are right, and solves for a correction to the rest, scaled up to order one.
 */
#include "qcd/solver/slices.h"

#include "launchers.h"
#include "qcd/solver/recover.h"
#include "qcd/solver/reliable.h"
#include "qcd/solver/residual.h"
#include "runtime/compile/rehearsal.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <latforge/blas.h>
#include <latforge/spinor.h>
#include <math.h>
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
    lf_field *residual, *x;
    double last_norm; /* of the part's source in the round before */
    int stalls, rehearsed_rounds;
} correction;

static lf_status borrow_norms(const lf_problem *p, slice_norms *n)
{
    const int count = p->x.lattice->shape.dims[3];
    double *all;
    LF_TRY(LF_BORROW(p->x.owned.context, all, 4 * count));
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
    return fmax(4, 1 + (p->report.method == LF_CG && !p->is_smoothed ? 2 * sqrt(n) : 2.5 * n));
}

static lf_status measure(lf_problem *p, const lf_field *residual, slice_norms *n)
{
    const double magnification = 0x1p400; /* keeps the squares of the smallest residuals in range */
    const lf_slice_norms_args args = {
        .x = &p->x, .r = residual, .a = magnification, .x2 = n->x, .r2 = n->r, .with.slices = true};
    LF_TRY(lf_launch_slice_norms(&args, lf_on(LF_BOTH)));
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

lf_status lf_slices_measure(lf_problem *p, const lf_field *residual)
{
    slice_norms n;
    lf_frame frame = lf_enter_locally(p->x.owned.context);
    LF_STEP(borrow_norms(p, &n));
    return lf_leave(&frame, measure(p, residual, &n));
}

/* The slices that the solution has not reached yet are wrong too, though they have no residual. */
static bool is_wrong(const lf_linop *A, const slice_norms *n, int t)
{
    return n->excess[t] > 1 || (n->x[t] == 0 && !lf_is_empty_slice(A, t));
}

static void name_wrong_slices(const lf_linop *A, lf_problem *p, const slice_norms *n)
{
    lf_error list = {0};
    for (int first = 0, end; first < n->count; first = end + 1) {
        for (end = first; end < n->count && is_wrong(A, n, end);)
            end++;
        if (end > first)
            lf_error_set(&list, "%s%s%d", list.message, *list.message ? ", " : "", first);
        if (end > first + 1)
            lf_error_set(&list, "%s to %d", list.message, end - 1);
    }
    snprintf(p->wrong_slices, sizeof p->wrong_slices, "%.*s", (int)sizeof p->wrong_slices - 1, list.message);
    p->is_out_of_range = n->is_out_of_range;
}

/* Zeroes the residual where the slices are right with room to spare, and gives the norm of what is left. */
static lf_status drop_right_slices(const correction *c, const slice_norms *n, double *norm)
{
    *norm = 0;
    for (int first = 0, end; first < n->count; first = end + 1) {
        for (end = first; end < n->count && n->excess[end] <= 0.1;)
            end++;
        if (end > first)
            LF_TRY(lf_spinor_zero_slices(c->residual, first, end - 1));
        *norm = hypot(*norm, end < n->count ? n->r[end] : 0);
    }
    return LF_OK;
}

/* Judges the solution as it stands, and poses the next correction if it needs one and can have one. */
static lf_status pose(const lf_solver *solver, correction *c, slice_norms *n, bool *is_needed)
{
    lf_problem *p = c->whole;
    double norm;
    LF_TRY(lf_problem_residual(solver, p, &p->x, c->residual, &p->report.residual));
    LF_TRY(measure(p, c->residual, n));
    if (p->heavy_quark_tolerance != 0)
        LF_TRY(lf_problem_heavy_quark(solver, p, c->residual, n->heavy_quark));
    /* A rehearsal finds the first slice wrong for as many rounds as it wants. */
    if (solver->owned.context->rehearsal) {
        p->report.residual = p->report.heavy_quark_residual = 0;
        n->excess[0] = p->report.slice_error = c->rehearsed_rounds-- > 0 ? 2 : 0;
    }
    double excess = 1;
    for (int t = 0; t < n->count; t++) {
        if (p->heavy_quark_tolerance != 0)
            n->excess[t] = fmax(n->excess[t], n->heavy_quark[t] / p->heavy_quark_tolerance);
        excess = fmax(excess, n->excess[t]);
    }
    const bool has_small_residual = p->report.residual <= p->tolerance;
    p->has_converged = has_small_residual && p->report.slice_error <= p->slice_tolerance &&
                       p->report.heavy_quark_residual <= p->heavy_quark_tolerance;
    *is_needed = false;
    if (p->has_converged)
        return LF_OK;
    name_wrong_slices(&solver->A, p, n);
    norm = p->report.residual * sqrt(p->source2);
    if (has_small_residual)
        LF_TRY(drop_right_slices(c, n, &norm));
    c->stalls += !(norm < c->last_norm / 2);
    c->last_norm = norm;
    if (n->is_out_of_range || !(norm > 1e-250) || c->stalls >= MAX_STALLS ||
        p->report.iterations >= solver->params.max_iterations)
        return LF_OK;
    const double unit = ldexp(1, -ilogb(norm));
    c->part = (lf_problem){.x = *c->x,
                           .b = *c->residual,
                           .shift = p->shift,
                           .unit = unit,
                           .source2 = (unit * norm) * (unit * norm),
                           .source_parity = LF_BOTH,
                           .tolerance = fmax(LF_DEFAULT_TOLERANCE, 0.1 / excess),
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

/* One pass for all, in the highest precision that any has reached. */
static lf_status correct(lf_solver *solver, correction *const *corrections, int count)
{
    const lf_solve_params *params = &solver->params;
    lf_problem *parts[LF_MAX_WIDTH];
    progress_relay relay = {params, 0};
    lf_solve_params own = *params;
    lf_solve_report worst = corrections[0]->part.report;
    own.heavy_quark_tolerance = 0;
    own.normal = worst.normal == LF_GATHER ? LF_GATHER : params->normal; /* its kernels are at hand */
    own.progress = params->progress ? relay_progress : NULL;
    own.progress_data = &relay;
    for (int i = 0; i < count; i++) {
        const lf_problem *p = corrections[i]->whole;
        relay.residual = fmax(relay.residual, p->report.residual);
        worst.inner = p->report.inner < worst.inner ? p->report.inner : worst.inner;
        worst.method = p->report.method > worst.method ? p->report.method : worst.method;
    }
    for (int i = 0; i < count; i++) {
        parts[i] = &corrections[i]->part;
        parts[i]->report.inner = worst.inner;
        parts[i]->report.method = worst.method;
    }
    LF_TRY(lf_reliable_pass(solver, (lf_pass){&own, parts, count, 0}));
    for (int i = 0; i < count; i++) {
        LF_TRY(lf_problem_recover(solver, &own, parts[i]));
        corrections[i]->whole->report = parts[i]->report;
        if (parts[i]->report.residual < 1)
            LF_TRY(lf_blas_axpy(1 / parts[i]->unit, &parts[i]->x, &corrections[i]->whole->x));
    }
    return LF_OK;
}

lf_status lf_slices_refine(lf_solver *solver, lf_problem *const *problems, int count)
{
    correction all[LF_MAX_WIDTH], *active[LF_MAX_WIDTH];
    slice_norms n;
    lf_frame frame = lf_enter_locally(solver->owned.context);
    LF_STEP(borrow_norms(problems[0], &n));
    /* Groups of every size can be left over for a later round. */
    const lf_rehearsal *rehearsal = solver->owned.context->rehearsal;
    for (int i = 0; i < count; i++) {
        all[i] = (correction){.whole = problems[i],
                              .last_norm = INFINITY,
                              .rehearsed_rounds = rehearsal && rehearsal->is_thorough ? i + 1 : 1};
        active[i] = &all[i];
        LF_STEP(lf_borrow_like(&problems[i]->b, LF_DOUBLE, LF_BOTH, &all[i].residual));
        LF_STEP(lf_borrow_like(&problems[i]->b, LF_DOUBLE, LF_BOTH, &all[i].x));
    }
    while (count) {
        int needed = 0;
        for (int i = 0; i < count; i++) {
            bool is_needed;
            LF_STEP(pose(solver, active[i], &n, &is_needed));
            if (is_needed)
                active[needed++] = active[i];
        }
        count = needed;
        if (count)
            LF_STEP(correct(solver, active, count));
    }
    return lf_leave(&frame, LF_OK);
}
