/* Gauge fixing by either method: the fields that it works on, and when it stops. */
#include "launchers.h"
#include "qcd/gauge/fixing.h"
#include "qcd/gauge/fourier_cg.h"
#include "qcd/gauge/gauge_measure.h"
#include "qcd/gauge/gaugefix_params.h"
#include "qcd/gauge/overrelax.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/stop.h"

#include <float.h>
#include <inttypes.h>
#include <latforge/links.h>
#include <math.h>
#include <string.h>

typedef struct {
    lf_fixing fixing;
    lf_field *links, *transform; /* the caller's */
    lf_field *result;            /* like the caller's links, which get it only on success */
    lf_fourier_cg *cg;
    lf_gauge_slices previous, measured; /* the last sweep's estimate; the result's true values */
    lf_gaugefix_report report;
} job;

static bool is_in_place(const lf_fixing *f)
{
    return f->params.form != LF_HIT_DEFERRED;
}

/* A CPU is limited by arithmetic. Compressing to 8 reals costs too much of it to do at every hit. */
static int usual_reconstruct(const lf_fixing *f, int nc)
{
    return nc != 3 || !f->is_special || f->context->info.backend == LF_BACKEND_HOST ? 0
           : is_in_place(f)                                                         ? 12
                                                                                    : 8;
}

static lf_status borrow_native(const lf_field *links, lf_field_kind kind, int reconstruct, lf_field **field)
{
    const lf_field_params params = {.size = sizeof params,
                                    .kind = kind,
                                    .nc = links->params.nc,
                                    .precision = links->params.precision,
                                    .reconstruct = reconstruct,
                                    .contents = LF_UNINITIALISED};
    return lf_borrow_field(links->lattice, &params, field);
}

/* For fields that are known to fit the format of `to` at its scale. */
static lf_status convert(lf_field *to, const lf_field *from)
{
    return lf_launch_copy_links(
        &(lf_copy_links_args){.out = to, .in = from, .with.matrices = to->params.kind == LF_MATRICES},
        lf_on(LF_BOTH));
}

static lf_status take_links(job *j)
{
    lf_fixing *f = &j->fixing;
    const lf_field_params *p = &j->links->params;
    LF_TRY(lf_links_are_special(j->links, p->precision, &f->is_special));
    const int asked = f->params.reconstruct;
    const int reals = j->report.reconstruct = !asked ? usual_reconstruct(f, p->nc) : asked == 18 ? 0 : asked;
    if (reals && !f->is_special)
        return LF_FAIL(&f->context->error, LF_ERR_NUMERIC,
                       "%d reals hold only links in SU(3); reunitarise them, or keep them whole", reals);
    if (!is_in_place(f) && p->order == LF_NATIVE && p->reconstruct == reals) {
        f->u = j->links;
        return LF_OK;
    }
    LF_TRY(borrow_native(j->links, LF_LINKS, reals, &f->u));
    return convert(f->u, j->links);
}

static lf_status take_guess(job *j)
{
    lf_fixing *f = &j->fixing;
    bool is_special;
    /* It may have been found or kept in single precision. */
    LF_TRY(lf_links_are_special(j->transform, LF_SINGLE, &is_special));
    if (!is_special)
        return LF_FAIL(&f->context->error, LF_ERR_NUMERIC,
                       "the transformation to start from is not in SU(%d)", f->g->params.nc);
    LF_TRY(convert(f->g, j->transform));
    LF_TRY(lf_links_reunitarise(f->g, NULL));
    return is_in_place(f) ? lf_links_transform(f->u, f->g, f->u) : LF_OK;
}

static lf_status prepare(job *j)
{
    lf_fixing *f = &j->fixing;
    lf_gauge_slices *all[] = {&f->estimate, &j->previous, &j->measured, NULL};
    for (int i = 0; all[i]; i++)
        LF_TRY(lf_gauge_slices_borrow(j->links->lattice, f->params.condition, all[i]));
    LF_TRY(take_links(j));
    if (j->transform || !is_in_place(f)) {
        LF_TRY(borrow_native(j->links, LF_MATRICES, j->report.reconstruct ? 12 : 0, &f->g));
        LF_TRY(f->params.has_guess ? take_guess(j) : lf_links_unit(f->g));
    }
    lf_field_params like = j->links->params;
    like.contents = LF_UNINITIALISED;
    LF_TRY(lf_borrow_field(j->links->lattice, &like, &j->result));
    return f->params.method == LF_FOURIER ? lf_fourier_cg_open(f, &j->cg, &j->report.planning_seconds)
                                          : LF_OK;
}

static lf_status make_result(job *j)
{
    lf_fixing *f = &j->fixing;
    if (!j->cg && f->sweeps)
        LF_TRY(lf_overrelax_reunitarise(f));
    LF_TRY(is_in_place(f) ? convert(j->result, f->u) : lf_links_transform(j->result, f->g, j->links));
    LF_TRY(lf_gauge_slices_measure(&j->measured, j->result));
    const lf_gauge_quality total = lf_gauge_slices_total(&j->measured);
    j->report.functional = total.functional;
    j->report.theta = total.theta;
    j->report.theta_worst_slice = total.worst;
    j->report.sweeps = f->sweeps;
    if (!isfinite(total.theta))
        return LF_FAIL(&f->context->error, LF_ERR_NUMERIC,
                       "the links are too large: theta is not finite after %" PRId64 " sweeps", f->sweeps);
    return LF_OK;
}

static lf_status sweep(job *j, double *worst)
{
    lf_fixing *f = &j->fixing;
    LF_TRY(lf_context_check_stop(f->context));
    memcpy(j->previous.functional, f->estimate.functional, (size_t)f->estimate.count * sizeof(double));
    LF_TRY(j->cg ? lf_fourier_cg_sweep(j->cg) : lf_overrelax_sweep(f));
    f->sweeps++;
    const lf_gauge_quality total = lf_gauge_slices_total(&f->estimate);
    *worst = total.worst;
    if (!f->params.progress)
        return LF_OK;
    f->params.progress(f->sweeps, total.functional, total.theta, f->params.progress_data);
    return lf_context_check_stop_now(f->context);
}

static double largest_change(const job *j)
{
    if (j->fixing.params.change_of_mean)
        return fabs(lf_gauge_slices_total(&j->fixing.estimate).functional -
                    lf_gauge_slices_total(&j->previous).functional);
    double change = 0;
    for (int i = 0; i < j->previous.count; i++)
        change = fmax(change, fabs(j->fixing.estimate.functional[i] - j->previous.functional[i]));
    return change;
}

static lf_status fall_short(const job *j, const char *how)
{
    const lf_gaugefix_params *p = &j->fixing.params;
    const bool by_theta = p->theta != 0 && j->report.theta_worst_slice >= p->theta;
    lf_error *error = &j->fixing.context->error;
    lf_error_set(error, "gauge fixing %s after %" PRId64 " sweeps, at theta %.3e%s", how, j->report.sweeps,
                 j->report.theta_worst_slice, p->condition == LF_COULOMB ? " on the worst time slice" : "");
    if (by_theta)
        return LF_FAIL(error, LF_ERR_CONVERGENCE, "%s; the tolerance is %.3e", error->message, p->theta);
    return LF_FAIL(error, LF_ERR_CONVERGENCE,
                   "%s; the functional changed by %.3e, and the tolerance for that is %.3e", error->message,
                   largest_change(j), p->functional_change);
}

/* Sweeps until the tolerances are met. The sweeps' estimates only say when to measure the result, and that
 * measurement decides. If it falls short, its ratio to the estimate corrects the later estimates. */
static lf_status converge(job *j)
{
    const lf_fixing *f = &j->fixing;
    const lf_gaugefix_params *p = &f->params;
    const double near_rounding =
        f->u->params.nc * pow(30 * (f->u->params.precision == LF_DOUBLE ? DBL_EPSILON : FLT_EPSILON), 2);
    double estimate = 0, correction = 1, best = INFINITY;
    for (int64_t best_at = 0;;) {
        LF_TRY(sweep(j, &estimate));
        if (estimate < best) {
            best = estimate;
            best_at = f->sweeps;
        }
        const bool is_steady =
            p->functional_change == 0 || (f->sweeps > 1 && largest_change(j) < p->functional_change);
        const bool is_stuck =
            !isfinite(estimate) || (best < near_rounding && f->sweeps - best_at > 50 + best_at / 4);
        const bool is_last = is_stuck || f->sweeps == p->max_sweeps;
        if (!is_last && !(is_steady && (p->theta == 0 || correction * estimate < p->theta)))
            continue;
        LF_TRY(make_result(j));
        if (is_steady && (p->theta == 0 || j->report.theta_worst_slice < p->theta))
            return LF_OK;
        if (is_last)
            return fall_short(j, is_stuck ? "stagnated" : "reached its limit");
        correction = j->report.theta_worst_slice / estimate;
    }
}

static lf_status count_sweeps(job *j)
{
    for (double worst = 0; j->fixing.sweeps < j->fixing.params.max_sweeps && isfinite(worst);)
        LF_TRY(sweep(j, &worst));
    return make_result(j);
}

/* If the caller's field is more precise than the arithmetic was, it is reunitarised to its own precision. */
static lf_status return_transform(const job *j)
{
    const lf_field_params *p = &j->transform->params;
    LF_TRY(lf_field_copy(j->transform, j->fixing.g));
    return p->precision < j->links->params.precision ? lf_links_reunitarise(j->transform, NULL) : LF_OK;
}

static lf_status fix(job *j, lf_gaugefix_report *report)
{
    lf_context *context = j->fixing.context;
    LF_TRY(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    LF_TRY(prepare(j));
    const lf_status outcome = j->fixing.params.counts_sweeps ? count_sweeps(j) : converge(j);
    if (outcome && outcome != LF_ERR_CONVERGENCE)
        return outcome;
    if (j->transform)
        LF_TRY(return_transform(j));
    if (!outcome)
        LF_TRY(lf_field_copy(j->links, j->result));
    LF_TRY(lf_context_wait(context));
    j->report.seconds = lf_context_working_seconds(context) - start - j->report.planning_seconds;
    lf_params_export(report, &j->report);
    return outcome;
}

lf_status lf_links_fix_gauge(lf_field *links, const lf_gaugefix_params *params, lf_field *transform,
                             lf_gaugefix_report *report)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    job j = {.fixing.context = context, .links = links, .transform = transform};
    LF_STEP(lf_lattice_expect_plain(links->lattice, __func__));
    LF_STEP(lf_gaugefix_params_complete(&j.fixing.params, params, links, transform));
    LF_STEP(lf_params_start_report(context, &j.report, sizeof j.report, report, "lf_gaugefix_report"));
    j.report.method = j.fixing.params.method;
    j.report.boost = j.fixing.params.boost;
    const lf_status status = fix(&j, report);
    lf_fourier_cg_close(j.cg);
    return lf_leave(&frame, status);
}
