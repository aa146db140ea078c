/* Reliable updates: when a solver measures its true residuals, and what it makes of them. */
#include "runtime/qcd/cg_engine.h"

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

typedef struct {
    lf_cg_engine engine;
    const lf_solve_params *params;
    int64_t interval;
} solver;

static bool meets_tolerance(const solver *v, const lf_krylov_system *s)
{
    return s->report->residual <= v->params->tolerance;
}

/* The |r|^2 at which the tolerance that is not met yet should be. The heavy-quark residual is near 1 while
 * the far sites are mere error, and then falls with the residual, unless that is rounding near the source. */
static double goal2(const solver *v, const lf_krylov_system *s)
{
    if (!meets_tolerance(v, s))
        return v->params->tolerance * v->params->tolerance * s->source2 * s->measured.ratio;
    if (s->is_at_rounding)
        return 0;
    const double fall = 0.7 * v->params->heavy_quark_tolerance / fmin(1, s->measured.heavy_quark);
    return fall * fall * s->measured.r2;
}

/* The true residual is measured at the goal, or once the iterated one has fallen by some factor from its
 * peak. Once only the heavy-quark residual is left, the true L2 one may be rounding noise near the source,
 * and CG goes as far between updates as its precision allows. */
static void set_goals(const solver *v, lf_krylov_system *s)
{
    const bool is_approximate = v->engine.op->accuracy != 0;
    const bool is_cg = v->engine.op->method != LF_BICGSTAB;
    const double ratio = meets_tolerance(v, s)     ? (is_approximate ? 1e-3 : 1e-8)
                         : is_approximate && is_cg ? 0.05
                                                   : 1e-3;
    s->scalars.goal2 = goal2(v, s);
    s->scalars.fall2 = ratio * ratio;
    s->scalars.peak2 = s->scalars.r2 = s->measured.r2;
    s->scalars.alpha = 0;
}

static void read_measurement(const solver *v, lf_krylov_system *s)
{
    lf_solve_report *report = s->report;
    report->residual = sqrt(s->measured.true2 / s->source2);
    report->heavy_quark_residual = s->measured.heavy_quark;
    s->checked_at = report->iterations;
    s->has_converged =
        meets_tolerance(v, s) && report->heavy_quark_residual <= v->params->heavy_quark_tolerance;
    s->has_ended = s->has_converged || !isfinite(report->residual) || s->measured.r2 == 0 ||
                   s->scalars.broke_down || report->iterations >= v->params->max_iterations;
}

static void begin(const solver *v, lf_krylov_system *s)
{
    const double accuracy = v->engine.op->accuracy;
    s->scalars = (lf_cg_scalars){.shift = s->shift, .gamma = 1, .last_alpha = 1};
    s->best = s->report->residual;
    s->best_heavy_quark = INFINITY;
    s->judged_at = s->report->iterations;
    set_goals(v, s);
    for (lf_cg_follower *w = s->followers; w < s->followers + v->engine.followers; w++)
        w->scalars =
            (lf_cg_rider){.more_shift = w->more_shift,
                          .zeta = 1,
                          .next_zeta = 1,
                          .gate = 1,
                          .floor2 = fmax(s->scalars.goal2 / 4, accuracy * accuracy * s->measured.r2)};
}

static bool has_asked_for_update(const lf_cg_scalars *c)
{
    return c->broke_down || !(c->r2 > c->goal2 && c->r2 >= sqrt(c->fall2) * c->peak2);
}

static bool has_stagnated(const solver *v, lf_krylov_system *s, bool lost_touch)
{
    const lf_solve_report *report = s->report;
    const bool is_approximate = v->engine.op->accuracy != 0, by_heavy_quark = meets_tolerance(v, s);
    /* In double, a residual that rises for a while is CG at work, unless by so much that the operator must be
     * singular. With narrower links it may never come back. Updates against drift come too often to judge. */
    if (lost_touch || has_asked_for_update(&s->scalars) ||
        report->iterations - s->judged_at >= MOST_INTERVAL) {
        s->judged_at = report->iterations;
        s->stalls += by_heavy_quark || lost_touch || s->scalars.r2 <= s->scalars.goal2 ||
                     report->residual > (is_approximate ? 1 : 1e8) * s->best;
    }
    double *best = by_heavy_quark ? &s->best_heavy_quark : &s->best;
    const double now = by_heavy_quark ? report->heavy_quark_residual : report->residual;
    if (now < *best / 2) {
        *best = now;
        s->stalls = 0;
    }
    return s->stalls >= (!by_heavy_quark  ? MAX_STALLS
                         : is_approximate ? 2 * MAX_STALLS
                                          : MAX_HEAVY_QUARK_STALLS);
}

/* The next direction is gamma r + beta p, with r^+ p = |r|^2 as CG assumes. CG's own beta for the new
 * residual keeps it orthogonal to the Krylov space, and so keeps the low modes that have been found. But it
 * also shortens the steps a little, which adds up over the many updates against drift. Those keep the old
 * beta. */
static void weigh_direction(lf_krylov_system *s)
{
    lf_cg_scalars *c = &s->scalars;
    const double r2 = s->measured.r2, overlap = c->beta * s->measured.overlap / r2;
    if (s->updates_against_drift && overlap > -0.5) {
        c->gamma = 1 / (1 + overlap);
        c->beta *= c->gamma;
    } else {
        c->beta = c->beta * r2 / c->r2;
        c->gamma = 1 - c->beta * s->measured.overlap / r2;
    }
}

/* The old direction is worth keeping only if the residual is still much the same one. Without it, shifted
 * systems cannot follow. */
static void resume(const solver *v, lf_krylov_system *s)
{
    const bool lost_touch = s->measured.r2 > 4 * s->scalars.r2;
    s->is_at_rounding |= lost_touch && meets_tolerance(v, s);
    s->has_ended |= has_stagnated(v, s, lost_touch);
    if (lost_touch || s->scalars.r2 == 0) {
        s->scalars.beta = 0;
        s->scalars.gamma = 1;
    } else {
        weigh_direction(s);
    }
    for (int k = 0; k < v->engine.followers; k++)
        s->followers[k].scalars.is_done |= lost_touch;
    set_goals(v, s);
}

static int64_t iterations_left(const solver *v, const lf_krylov_system *s)
{
    const int64_t in_all = v->params->max_iterations - s->report->iterations;
    const int64_t unchecked = v->interval - (s->report->iterations - s->checked_at);
    return v->engine.op->accuracy != 0 && unchecked < in_all ? unchecked : in_all;
}

/* A system that is half way to its next update joins the one that called for this, so they stay in step. */
static bool is_due(const solver *v, const lf_krylov_system *s)
{
    const bool is_half_way =
        s->updates_against_drift && 2 * (s->report->iterations - s->checked_at) >= v->interval;
    return has_asked_for_update(&s->scalars) || is_half_way || iterations_left(v, s) <= 0;
}

/* The systems share one interval, which the one that drifts fastest sets. */
static void adjust_interval(solver *v, lf_krylov_system *const *measured, int count)
{
    double interval = fmin(2 * (double)v->interval, MOST_INTERVAL);
    for (int i = 0; i < count; i++) {
        const lf_krylov_system *s = measured[i];
        const double drift = s->measured.r2 / s->scalars.r2 - 1;
        if (drift > 0)
            interval =
                fmin(interval, (double)(s->report->iterations - s->checked_at) * sqrt(usual_drift / drift));
    }
    v->interval = (int64_t)fmax(interval, fmax(LEAST_INTERVAL, (double)v->interval / 2));
}

static lf_status update(solver *v, bool is_first)
{
    lf_cg_engine *e = &v->engine;
    lf_krylov_system *due[LF_CG_SYSTEMS] = {0};
    int count = 0, remaining = 0;
    for (int i = 0; i < e->count; i++)
        if (is_first || is_due(v, e->active[i]))
            due[count++] = e->active[i];
    LF_TRY(e->op->correct(e->op->data, due, count));
    if (!is_first && e->op->method != LF_BICGSTAB && e->op->accuracy != 0)
        adjust_interval(v, due, count);
    for (int i = 0; i < count; i++) {
        read_measurement(v, due[i]);
        due[i]->report->reliable_updates += !is_first;
        (is_first ? begin : resume)(v, due[i]);
    }
    double worst = 0;
    int64_t iterations = 0;
    for (int i = 0; i < e->count; i++) {
        lf_krylov_system *s = e->active[i];
        worst = s->report->residual <= worst ? worst : s->report->residual;
        iterations = s->report->iterations > iterations ? s->report->iterations : iterations;
        if (s->has_ended)
            continue;
        e->active[i] = e->active[remaining];
        e->active[remaining++] = s;
    }
    e->count = remaining;
    if (!v->params->progress)
        return LF_OK;
    v->params->progress(iterations, worst, v->params->progress_data);
    return lf_context_check_stop_now(e->context);
}

static lf_status iterate(solver *v)
{
    lf_cg_engine *e = &v->engine;
    LF_TRY(update(v, true));
    while (e->count) {
        /* The iteration that goes before a graph may be the only one until the next update. */
        LF_TRY(lf_context_check_stop(e->context));
        int64_t limit = INT64_MAX, taken = 0;
        for (int i = 0; i < e->count; i++) {
            const int64_t left = iterations_left(v, e->active[i]);
            limit = left < limit ? left : limit;
        }
        LF_TRY((e->op->method == LF_BICGSTAB ? lf_bicgstab_run : lf_cg_engine_run)(e, limit, &taken));
        for (int i = 0; i < e->count; i++) {
            e->active[i]->report->iterations += taken;
            e->active[i]->updates_against_drift = taken == limit && v->interval < MOST_INTERVAL;
        }
        LF_TRY(update(v, false));
    }
    return LF_OK;
}

static lf_status create_vectors(const lf_krylov_operator *op, lf_krylov_system *s, int followers)
{
    lf_field **narrow[] = {&s->r, &s->p, &s->w, &s->t, &s->shadow};
    LF_TRY(lf_field_create_like(op->model, op->precision, op->parity, &s->z));
    for (int i = 0; i < (!op->apply ? 2 : op->method == LF_BICGSTAB ? 5 : 4); i++)
        LF_TRY(lf_field_create_like(op->model, op->narrow, op->parity, narrow[i]));
    for (int k = 0; k < followers; k++)
        LF_TRY(lf_field_create_like(op->model, op->precision, op->parity, &s->followers[k].q));
    return LF_OK;
}

lf_status lf_krylov_solve(const lf_krylov_operator *op, const lf_solve_params *params,
                          lf_krylov_system *systems, int count, int followers)
{
    solver v = {{.op = op,
                 .context = op->model->owned.context,
                 .count = count,
                 .width = count,
                 .followers = followers},
                params,
                op->method == LF_BICGSTAB || op->accuracy == 0 ? MOST_INTERVAL : FIRST_INTERVAL};
    lf_status status = op->method == LF_BICGSTAB ? LF_OK : lf_cg_engine_open(&v.engine);
    for (int i = 0; i < count && !status; i++) {
        v.engine.active[i] = &systems[i];
        status = create_vectors(op, &systems[i], followers);
    }
    if (!status)
        status = iterate(&v);
    lf_cg_engine_close(&v.engine);
    for (lf_krylov_system *s = systems; s < systems + count; s++) {
        lf_field **own[] = {&s->z, &s->r, &s->p, &s->w, &s->t, &s->shadow};
        for (int i = 0; i < LF_COUNT(own); i++)
            lf_field_destroy(*own[i]);
        for (int k = 0; k < followers; k++)
            lf_field_destroy(s->followers[k].q);
    }
    return status;
}
