/* The gradient flow by Luescher's third-order integrator, and the scales that it sets. */
#include "launchers.h"
#include "qcd/gauge/observables.h"
#include "qcd/gauge/stepping.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/stop.h"

#include <latforge/flow.h>
#include <math.h>

enum { STAGES = 3 };

/* X = weight step Z(U) + keep X, and then U = exp(X) U. */
static const struct {
    double weight, keep;
} stages[STAGES] = {{1.0 / 4, 0}, {8.0 / 9, -17.0 / 9}, {3.0 / 4, -1}};

/* The weight c1 of the rectangles. That of the plaquettes is 1 - 8 c1. */
static const double symanzik_c1 = -1.0 / 12;

typedef struct {
    lf_flow_params p;
    lf_stepping links;
    lf_field *x;
    lf_field *start[3], *end[3]; /* Symanzik's rectangles; see templates/kernels/paths/link_rectangles.h */
} flow;

static lf_status complete_params(lf_context *context, lf_flow_params *p)
{
    if ((unsigned)p->action > LF_FLOW_SYMANZIK)
        return LF_REFUSE(context, "action is %d, which is no lf_flow_action", p->action);
    if (!(p->step > 0 && p->step <= 1))
        return LF_REFUSE(context, "step is %g; allowed: above 0 and up to 1", p->step);
    if (p->steps < 0 || p->every < 0)
        return LF_REFUSE(context, "steps is %d and every %d; neither can be negative", p->steps, p->every);
    p->every = p->every ? p->every : 1;
    const double choices[] = {p->action, p->step, p->steps, p->every};
    return lf_ranks_agree(&context->ranks,
                          lf_agreement_on("the parameters of the flow", choices, sizeof choices), NULL);
}

/* The shortest wave decays at the rate 16 (1 - 4 c1), and a third-order integrator follows a decay only while
 * the step times the rate is below 2.51. */
static void warn_if_unstable(lf_context *context, const lf_flow_params *p)
{
    const double limit = 2.51 / (16 * (1 - (p->action == LF_FLOW_SYMANZIK ? 4 * symanzik_c1 : 0)));
    char warning[128];
    snprintf(warning, sizeof warning, "the flow's step is %g, but its integrator is stable only up to %.3f",
             p->step, limit);
    if (p->step > limit)
        lf_context_warn(context, warning);
}

static lf_status borrow_fields(flow *f, const lf_field *links)
{
    const lf_field_params algebra = {
        .size = sizeof algebra, .kind = LF_ALGEBRA, .nc = links->params.nc, .contents = LF_UNINITIALISED};
    for (int i = 0; i < 3 && f->p.action == LF_FLOW_SYMANZIK; i++) {
        LF_TRY(lf_borrow_field(links->lattice, &algebra, &f->start[i]));
        LF_TRY(lf_borrow_field(links->lattice, &algebra, &f->end[i]));
    }
    return lf_borrow_field(links->lattice, &algebra, &f->x);
}

#define RECTANGLES_OF(f)                                                                                     \
    .start1 = (f)->start[0], .start2 = (f)->start[1], .start3 = (f)->start[2], .end1 = (f)->end[0],          \
    .end2 = (f)->end[1], .end3 = (f)->end[2]

/* Symanzik's stage is two passes: one adds the plaquettes to X, and one the rectangles that the first has
 * made. */
static lf_status take_stage(flow *f, int stage)
{
    const double weight = stages[stage].weight * f->p.step, keep = stages[stage].keep;
    const bool has_rectangles = f->p.action == LF_FLOW_SYMANZIK;
    const lf_link_rectangles_args first = {.u = f->links.now,
                                           .x = f->x,
                                           RECTANGLES_OF(f),
                                           .weight = (1 - 8 * symanzik_c1) * weight,
                                           .keep = keep};
    const lf_link_flow_args last = {.out = f->links.next,
                                    .u = f->links.now,
                                    .x = f->x,
                                    RECTANGLES_OF(f),
                                    .weight = has_rectangles ? symanzik_c1 * weight : weight,
                                    .keep = has_rectangles ? 1 : keep,
                                    .is_last = stage == STAGES - 1,
                                    .with = {.staged = true, .rectangles = has_rectangles}};
    if (has_rectangles)
        LF_TRY(lf_launch_link_rectangles(&first, lf_on(LF_BOTH)));
    LF_TRY(lf_launch_link_flow(&last, lf_on(LF_BOTH)));
    lf_stepping_advance(&f->links);
    return LF_OK;
}

static lf_status measure(const flow *f, int step, lf_flow_point *points)
{
    if (!points || step % f->p.every)
        return LF_OK;
    lf_observables o;
    LF_TRY(lf_links_energy(f->links.now, &o));
    points[step / f->p.every] =
        (lf_flow_point){step * f->p.step, o.plaquette, o.energy_plaquette, o.energy_clover, o.charge};
    return LF_OK;
}

lf_status lf_links_flow(lf_field *out, const lf_field *in, const lf_flow_params *params,
                        lf_flow_point *points)
{
    lf_frame frame = lf_enter(lf_field_context(in), __func__);
    LF_STEP(lf_field_expect(in, LF_LINKS, __func__));
    lf_context *context = in->owned.context;
    LF_STEP(LF_NOT_NULL(context, params));
    flow f = {0};
    LF_STEP(lf_params_import(context, &f.p, sizeof f.p, params, "lf_flow_params"));
    LF_STEP(complete_params(context, &f.p));
    warn_if_unstable(context, &f.p);
    const lf_stepping_rules rules = {.name = "the flow", .takes_two_rows = true, .needs_special = true};
    LF_STEP(lf_stepping_start(&f.links, out, in, rules));
    LF_STEP(borrow_fields(&f, in));
    LF_STEP(measure(&f, 0, points));
    for (int done = 0; done < (context->rehearsal ? f.p.steps > 0 : f.p.steps);) {
        for (int stage = 0; stage < STAGES; stage++)
            LF_STEP(take_stage(&f, stage));
        LF_STEP(measure(&f, ++done, points));
        if (f.p.progress)
            f.p.progress(done, done * f.p.step, f.p.progress_data);
        LF_STEP((f.p.progress ? lf_context_check_stop_now : lf_context_check_stop)(context));
    }
    return lf_leave(&frame, lf_stepping_finish(&f.links, out, in));
}

double lf_flow_level(int nc)
{
    return nc == 3 ? 0.3 : 0.1125 * ((double)nc * nc - 1) / nc;
}

typedef struct {
    double t, value;
} vertex;

static vertex scaled_energy(const lf_flow_point *point)
{
    return (vertex){point->flow_time, point->flow_time * point->flow_time * point->energy_clover};
}

/* t d(t^2 E)/dt, half way to the next point. */
static vertex scaled_slope(const lf_flow_point *point)
{
    const vertex a = scaled_energy(point), b = scaled_energy(point + 1);
    const double t = (a.t + b.t) / 2;
    return (vertex){t, t * (b.value - a.value) / (b.t - a.t)};
}

static double first_crossing(vertex (*curve)(const lf_flow_point *), const lf_flow_point *points, int count,
                             double level)
{
    for (int k = 1; points && k < count; k++) {
        const vertex a = curve(points + k - 1), b = curve(points + k);
        if (a.value < level && b.value >= level)
            return a.t + (b.t - a.t) * (level - a.value) / (b.value - a.value);
    }
    return NAN;
}

double lf_flow_t0(const lf_flow_point *points, int count, double level)
{
    return first_crossing(scaled_energy, points, count, level);
}

double lf_flow_w0(const lf_flow_point *points, int count, double level)
{
    return sqrt(first_crossing(scaled_slope, points, count > 0 ? count - 1 : 0, level));
}
