#include "qcd/solver/reliable.h"

#include "launchers.h"
#include "qcd/solver/deflation.h"
#include "qcd/solver/residual.h"
#include "runtime/core/stop.h"

#include <float.h>
#include <latforge/blas.h>
#include <math.h>

/* That many updates that disappoint, with the true residual never halved between them, are stagnation. The
 * heavy-quark residual stays near 1 for as long as the far sites are mere error, however fast that falls. */
enum { MAX_STALLS = 6, MAX_HEAVY_QUARK_STALLS = 40 };

/* Below double precision, the iterated residual drifts from the true one as the square of the iterations
 * since the last update. Light quarks drift fastest, and lose their Krylov space once the drift rivals the
 * residual. So CG adjusts the iterations between updates, within these bounds, to keep the drift near a share
 * of |r|^2 at which updates cost about as much as they save. */
enum { LEAST_INTERVAL = 25, FIRST_INTERVAL = 150, MOST_INTERVAL = 1000 };
static const double usual_drift = 0.05;

/* The first iteration of a method may differ from the rest. */
enum { REHEARSED_ITERATIONS = 2 };

/* Deflated CG is deflated again at the first update after its residual has fallen by this factor. The low
 * modes that sloppy iterations bring back are then still well below the rest. */
static const double deflation_lasts = 3e4;

/* One problem within a pass. */
typedef struct {
    lf_measurement now;
    double best, best_heavy_quark; /* the true residuals at the last sign of progress */
    int64_t checked_at;            /* the iteration of the latest update */
    int64_t judged_at;             /* and of the latest that could count as a stall */
    int64_t deflate_by;            /* the iteration by which CG should have needed another deflation, */
    double deflate_below;          /* by bringing |r|^2 below this */
    int stalls, rehearsed_updates;
    bool is_at_rounding; /* the true residual meets the tolerance, and has stopped falling */
    bool has_ended;
} history;

typedef struct {
    lf_solver *solver;
    lf_krylov *k;
    const lf_solve_params *params;
    history of[LF_MAX_WIDTH]; /* in the order of the systems */
    bool is_cg, is_sloppy, deflates;
    int64_t interval;      /* the most iterations between updates, below double precision */
    bool is_against_drift; /* the update in progress is one that no residual asked for */
} pass_state;

static history *active(pass_state *v, int i)
{
    return &v->of[v->k->active[i] - v->k->systems];
}

static bool meets_tolerance(const lf_problem *p)
{
    return p->report.residual <= p->tolerance;
}

/* The |r|^2 at which the tolerance that is not met yet should be. The heavy-quark residual is near 1 while
 * the far sites are mere error, and then falls with the residual, unless that is rounding near the source. */
static double goal2(const history *h)
{
    const lf_measurement *m = &h->now;
    const lf_problem *p = m->problem;
    if (!meets_tolerance(p))
        return p->tolerance * p->tolerance * p->source2 * m->ratio;
    if (h->is_at_rounding)
        return 0;
    const double fall = 0.7 * p->heavy_quark_tolerance / fmin(1, p->report.heavy_quark_residual);
    return fall * fall * m->r2;
}

/* On a CPU an update costs as much as five iterations in single precision, which can do with fewer. */
static double usual_fall(const lf_krylov *k)
{
    return k->context->info.backend == LF_BACKEND_HOST && k->precision == LF_SINGLE ? 0.002 : 0.05;
}

/* The true residual is measured at the goal, or once the iterated one has fallen by some factor from its
 * peak. Once only the heavy-quark residual is left, the true L2 one may be rounding noise near the source,
 * and CG goes as far between updates as its precision allows. */
static void set_goals(const pass_state *v, const history *h)
{
    const lf_measurement *m = &h->now;
    lf_cg_scalars *c = &m->system->scalars;
    const double ratio = meets_tolerance(m->problem) ? (v->is_sloppy ? 1e-3 : 1e-8)
                         : v->deflates               ? 0.02
                         : v->is_sloppy && v->is_cg  ? usual_fall(v->k)
                                                     : 1e-3;
    c->goal2 = goal2(h);
    c->fall2 = ratio * ratio;
    c->peak2 = c->r2 = m->r2;
    c->alpha = 0;
}

static void read_measurement(const pass_state *v, history *h)
{
    lf_problem *p = h->now.problem;
    h->checked_at = p->report.iterations;
    p->has_converged = meets_tolerance(p) && (p->heavy_quark_tolerance == 0 ||
                                              p->report.heavy_quark_residual <= p->heavy_quark_tolerance);
    h->has_ended = p->has_converged || !isfinite(p->report.residual) || h->now.r2 == 0 ||
                   h->now.system->scalars.broke_down || p->report.iterations >= v->params->max_iterations;
    /* In a rehearsal the systems converge one after another, so that the kernels of every width come up. */
    if (v->k->context->rehearsal) {
        p->report.residual = 0;
        h->has_ended = p->has_converged = h->rehearsed_updates++ > h - v->of;
    }
}

/* Shifted systems get no reliable updates, so they stop where the inner operator's own error begins to show.
 */
static void begin(const pass_state *v, history *h)
{
    const lf_problem *p = h->now.problem;
    lf_krylov_system *s = h->now.system;
    const double accuracy = !v->is_sloppy ? 0 : v->k->precision == LF_SINGLE ? 1e-7 : 1e-5;
    s->scalars = (lf_cg_scalars){.gamma = 1, .last_alpha = 1};
    h->best = p->report.residual;
    h->best_heavy_quark = INFINITY;
    h->judged_at = p->report.iterations;
    set_goals(v, h);
    for (int i = 0; i < v->k->shifts; i++) {
        const double wanted = v->params->keeps_all_shifts ? DBL_EPSILON : p->shifted[i]->tolerance;
        const double looser = wanted / p->tolerance;
        s->shifted[i].scalars = (lf_cg_shifted){
            .extra_shift = lf_iterated_shift(v->solver, p->shifted[i]->shift) - s->shift,
            .zeta = 1,
            .next_zeta = 1,
            .skip = 1,
            .floor2 = fmax(looser * looser * s->scalars.goal2 / 4, accuracy * accuracy * h->now.r2)};
    }
}

static bool has_asked_for_update(const lf_cg_scalars *c)
{
    return c->broke_down || !(c->r2 > c->goal2 && c->r2 >= sqrt(c->fall2) * c->peak2);
}

static bool has_stagnated(const pass_state *v, history *h, bool lost_touch)
{
    const lf_solve_report *report = &h->now.problem->report;
    lf_krylov_system *s = h->now.system;
    const bool by_heavy_quark = meets_tolerance(h->now.problem);
    h->stalls += s->breakdowns;
    s->breakdowns = 0;
    /* In double, a residual that rises for a while is CG at work, unless by so much that the operator must be
     * singular. With sloppy links it may never come back. Updates against drift come too often to judge. */
    if (lost_touch || has_asked_for_update(&s->scalars) ||
        report->iterations - h->judged_at >= MOST_INTERVAL) {
        h->judged_at = report->iterations;
        h->stalls += by_heavy_quark || lost_touch || s->scalars.r2 <= s->scalars.goal2 ||
                     report->residual > (v->is_sloppy ? 1 : 1e8) * h->best;
    }
    double *best = by_heavy_quark ? &h->best_heavy_quark : &h->best;
    const double now = by_heavy_quark ? report->heavy_quark_residual : report->residual;
    if (now < *best / 2) {
        *best = now;
        h->stalls = 0;
    }
    return h->stalls >= (!by_heavy_quark ? MAX_STALLS
                         : v->is_sloppy  ? 2 * MAX_STALLS
                                         : MAX_HEAVY_QUARK_STALLS);
}

/* The true residual differs from the iterated one by some drift d. All of that goes into r, but over many
 * updates it would excite the top of the spectrum and upset CG's step lengths. So p first loses this share of
 * d, which starts the recurrence on d as it would be in its steady state. */
static double drift_share(const pass_state *v, const lf_cg_scalars *c)
{
    return v->is_against_drift && !lf_krylov_is_smoothed(v->k) ? 1 / (1 + c->beta) : 0;
}

/* The next direction is gamma r + beta p, with r^+ p = |r|^2 as CG assumes. CG's own beta for the new
 * residual keeps it orthogonal to the Krylov space, and so keeps the low modes that have been found. But it
 * also shortens the steps a little, which adds up over the many updates against drift. Those keep the old
 * beta. */
static void weigh_direction(const pass_state *v, const lf_measurement *m)
{
    lf_cg_scalars *c = &m->system->scalars;
    const double overlap = c->beta * m->overlap / m->r2;
    if (lf_krylov_is_smoothed(v->k)) {
        c->beta = c->beta * m->r2 / c->r2;
    } else if (v->is_against_drift && overlap > -0.5) {
        c->gamma = 1 / (1 + overlap);
        c->beta *= c->gamma;
    } else {
        c->beta = c->beta * m->r2 / c->r2;
        c->gamma = 1 - c->beta * m->overlap / m->r2;
    }
}

/* The old direction is worth keeping only if the residual is still much the same one. Without it, shifted
 * systems cannot follow. */
static void resume(const pass_state *v, history *h)
{
    lf_krylov_system *s = h->now.system;
    const bool lost_touch = h->now.r2 > 4 * s->scalars.r2;
    h->is_at_rounding |= lost_touch && meets_tolerance(h->now.problem);
    h->has_ended |= has_stagnated(v, h, lost_touch) && !v->k->context->rehearsal;
    if (lost_touch || s->scalars.r2 == 0) {
        s->scalars.beta = 0;
        s->scalars.gamma = 1;
    } else if (v->is_cg) {
        weigh_direction(v, &h->now);
    }
    for (int i = 0; i < v->k->shifts; i++)
        s->shifted[i].scalars.is_done |= lost_touch;
    set_goals(v, h);
}

static int64_t unchecked_iterations(const history *h)
{
    return h->now.problem->report.iterations - h->checked_at;
}

static int64_t iterations_left(const pass_state *v, const history *h)
{
    if (v->k->context->rehearsal)
        return REHEARSED_ITERATIONS;
    const int64_t in_all =
        lf_rival_limit(&v->solver->rival, v->params->max_iterations) - h->now.problem->report.iterations;
    const int64_t to_update = v->interval - unchecked_iterations(h);
    const int64_t to_deflation = h->deflate_by - h->now.problem->report.iterations;
    const int64_t left = v->is_sloppy && to_update < in_all ? to_update : in_all;
    return v->deflates && to_deflation < left ? to_deflation : left;
}

/* A system that is half way to its next update joins the one that called for this, so they stay in step. A
 * method with a basis restarts for all at once. */
static bool is_due(const pass_state *v, const history *h)
{
    return has_asked_for_update(&h->now.system->scalars) || iterations_left(v, h) <= 0 ||
           v->k->context->rehearsal || v->k->method->keeps_basis ||
           (v->is_against_drift && 2 * unchecked_iterations(h) >= v->interval);
}

/* The systems share one interval, which the one that drifts fastest sets. */
static void adjust_interval(pass_state *v, history *const *measured, int count)
{
    double interval = fmin(2 * (double)v->interval, MOST_INTERVAL);
    for (int i = 0; i < count; i++) {
        const double drift = measured[i]->now.r2 / measured[i]->now.system->scalars.r2 - 1;
        if (drift > 0)
            interval = fmin(interval, (double)unchecked_iterations(measured[i]) * sqrt(usual_drift / drift));
    }
    v->interval = (int64_t)fmax(interval, fmax(LEAST_INTERVAL, (double)v->interval / 2));
}

/* Moves the systems that have ended behind the others, and tells the caller how far the pass has come. */
static lf_status retire(pass_state *v)
{
    lf_krylov *k = v->k;
    double worst = 0;
    int64_t iterations = 0;
    int remaining = 0;
    for (int i = 0; i < k->count; i++) {
        const history *h = active(v, i);
        const lf_solve_report *report = &h->now.problem->report;
        worst = report->residual <= worst ? worst : report->residual;
        iterations = report->iterations > iterations ? report->iterations : iterations;
        if (h->has_ended)
            continue;
        k->active[i] = k->active[remaining];
        k->active[remaining++] = h->now.system;
    }
    k->count = remaining;
    k->width = lf_reduced_width(k->width, k->count);
    if (!v->params->progress)
        return LF_OK;
    v->params->progress(iterations, worst, v->params->progress_data);
    return lf_context_check_stop_now(k->context);
}

/* Systems that are measured together are deflated together, since that reads the eigenvectors once. */
static lf_status deflate_if_due(const pass_state *v, history *const *due, lf_measurement *const *measurements,
                                int count, bool is_first)
{
    bool is_needed = false;
    for (int i = 0; i < count; i++) {
        const lf_problem *p = due[i]->now.problem;
        is_needed |= p->report.iterations >= due[i]->deflate_by ||
                     (!meets_tolerance(p) && due[i]->now.r2 < due[i]->deflate_below);
    }
    if (!is_needed)
        return LF_OK;
    LF_TRY(lf_deflate(v->solver, measurements, count, is_first));
    for (history *const *h = due; h < due + count; h++) {
        const double expected =
            lf_deflated_iterations(v->solver, (*h)->now.system->shift, 10 * deflation_lasts);
        (*h)->deflate_by = (*h)->now.problem->report.iterations +
                           (int64_t)fmax(LEAST_INTERVAL, fmin(expected, 10 * MOST_INTERVAL));
        (*h)->deflate_below = (*h)->now.r2 / (deflation_lasts * deflation_lasts);
    }
    return LF_OK;
}

static lf_status update(pass_state *v, bool is_first)
{
    history *due[LF_MAX_WIDTH];
    lf_measurement *measurements[LF_MAX_WIDTH];
    int count = 0;
    for (int i = 0; i < v->k->count; i++) {
        history *h = active(v, i);
        if (!is_first && !is_due(v, h))
            continue;
        h->now.drift_share = drift_share(v, &h->now.system->scalars);
        measurements[count] = &h->now;
        due[count++] = h;
    }
    LF_TRY(lf_residuals_replace(v->solver, measurements, count));
    if (!is_first && v->is_cg && v->is_sloppy)
        adjust_interval(v, due, count);
    if (v->deflates)
        LF_TRY(deflate_if_due(v, due, measurements, count, is_first));
    for (int i = 0; i < count; i++) {
        read_measurement(v, due[i]);
        due[i]->now.problem->report.reliable_updates += !is_first;
        (is_first ? begin : resume)(v, due[i]);
    }
    return retire(v);
}

static lf_status iterate(pass_state *v, lf_pass pass)
{
    lf_krylov *k = v->k;
    LF_TRY(update(v, true));
    while (k->count) {
        /* The iteration that goes before a graph may be the only one until the next update. */
        LF_TRY(lf_context_check_stop(k->context));
        int64_t limit = INT64_MAX, taken = 0;
        for (int i = 0; i < k->count; i++) {
            const int64_t left = iterations_left(v, active(v, i));
            limit = left < limit ? left : limit;
            k->active[i]->iterations = active(v, i)->now.problem->report.iterations;
        }
        LF_TRY(k->method->run(k, limit, &taken));
        for (int i = 0; i < k->count; i++)
            active(v, i)->now.problem->report.iterations += taken;
        v->is_against_drift = taken == limit && v->interval < MOST_INTERVAL;
        LF_TRY(update(v, false));
        LF_TRY(lf_rival_compare(v->solver, pass.problems, pass.count, !k->count));
    }
    return LF_OK;
}

/* A source on the iterated parity starts every shift with the same residual. One on the other parity starts
 * each with that over its shift. */
static lf_status hand_to_shifted(const lf_solver *solver, const lf_problem *p, const lf_krylov_system *s)
{
    const bool has_one_residual = p->source_parity == solver->iterated.parity || p->ignores_other_parity;
    for (int i = 0; i < solver->krylov.shifts && isfinite(p->report.residual); i++) {
        lf_problem *other = p->shifted[i];
        other->report.iterations += s->shifted[i].scalars.iterations;
        const double weight = lf_iterated_weight(solver, has_one_residual ? other->shift : p->shift);
        LF_TRY(lf_launch_axpy(&(lf_axpy_args){.y = &other->x, .x = s->shifted[i].y, .a = weight},
                              lf_on(solver->iterated.parity)));
    }
    return LF_OK;
}

/* The inner precision's links are made on first use, and do not count as the solve's time. */
static lf_status prepare_operator(lf_solver *solver, lf_precision inner, int *reconstruct)
{
    lf_context *context = solver->owned.context;
    if (!solver->A.prepare)
        return LF_OK;
    LF_TRY(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    LF_TRY(solver->A.prepare(&solver->A, inner, reconstruct));
    LF_TRY(lf_context_wait(context));
    solver->link_seconds += lf_context_working_seconds(context) - start;
    return LF_OK;
}

static lf_status provide_residual(const lf_field *model, lf_field **r)
{
    if (*r && (*r)->params.basis == model->params.basis)
        return LF_OK;
    lf_field_destroy(*r);
    return lf_field_create_like(model, LF_DOUBLE, model->params.parity, r);
}

lf_status lf_reliable_pass(lf_solver *solver, lf_pass pass)
{
    const lf_problem *first = pass.problems[0];
    const lf_precision inner = first->report.inner;
    lf_krylov *k = &solver->krylov;
    pass_state v = {solver,
                    k,
                    pass.params,
                    .is_cg = first->report.method == LF_CG,
                    .is_sloppy = inner != LF_DOUBLE,
                    .deflates = lf_deflation_helps(solver, lf_iterated_shift(solver, first->shift))};
    int reconstruct = 0;
    bool is_shifted = false;
    for (int i = 0; i < pass.count; i++)
        is_shifted |= pass.problems[i]->shift != 0;
    v.interval = v.is_cg && v.is_sloppy ? FIRST_INTERVAL : MOST_INTERVAL;
    solver->pass_width = lf_group_size(pass.count, solver->A.width);
    LF_TRY(prepare_operator(solver, inner, &reconstruct));
    LF_TRY(lf_krylov_start(k, (lf_krylov_task){pass.params, &first->b, first->report.method, inner,
                                               pass.count, pass.shifts,
                                               lf_iterated_shift(solver, first->shift), is_shifted}));
    for (int i = 0; i < pass.count; i++) {
        lf_problem *p = pass.problems[i];
        if (i < solver->pass_width)
            LF_TRY(provide_residual(&p->b, &solver->residuals[i]));
        p->has_had_pass = true;
        p->is_smoothed = lf_krylov_is_smoothed(k);
        p->report.inner_reconstruct = reconstruct;
        p->report.normal = k->plan.form;
        k->systems[i].shift = lf_iterated_shift(solver, p->shift);
        v.of[i].now = (lf_measurement){.problem = p, .system = &k->systems[i]};
    }
    LF_TRY(iterate(&v, pass));
    for (int i = 0; i < pass.count; i++)
        LF_TRY(hand_to_shifted(solver, pass.problems[i], &k->systems[i]));
    return LF_OK;
}
