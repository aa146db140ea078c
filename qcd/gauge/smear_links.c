/* APE, stout and HYP smearing. */
#include "qcd/gauge/smear_links.h"
#include "launchers.h"
#include "qcd/gauge/stepping.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/stop.h"

/* The three fields of one of HYP's levels, or none. */
typedef struct {
    lf_field *turn[3];
} level;

typedef struct {
    lf_smear_params p;
    lf_stepping links;
    level inner, middle;
} smearing;

int lf_smear_alphas(lf_smear_method method, bool is_spatial)
{
    return method == LF_SMEAR_HYP ? 3 - is_spatial : method == LF_SMEAR_APE;
}

static lf_status check_params(lf_context *context, const lf_smear_params *p)
{
    if ((unsigned)p->method > LF_SMEAR_HYP)
        return LF_REFUSE(context, "method is %d, which is no lf_smear_method", p->method);
    if (p->steps < 0)
        return LF_REFUSE(context, "steps is %d; it cannot be negative", p->steps);
    for (int i = 0; i < 3; i++) {
        const bool is_taken = i < lf_smear_alphas(p->method, p->spatial);
        if (!(p->alpha[i] >= 0 && p->alpha[i] <= is_taken))
            return LF_REFUSE(context, "alpha[%d] is %g; %s", i, p->alpha[i],
                             is_taken ? "allowed: 0 to 1" : "this smearing has no use for it");
    }
    if (!(p->rho >= 0 && p->rho <= (p->method == LF_SMEAR_STOUT)))
        return LF_REFUSE(context, "rho is %g; %s", p->rho,
                         p->method == LF_SMEAR_STOUT ? "allowed: 0 to 1" : "only stout smearing has one");
    const double choices[] = {p->method, p->steps, p->alpha[0], p->alpha[1], p->alpha[2], p->rho, p->spatial};
    return lf_ranks_agree(&context->ranks,
                          lf_agreement_on("the parameters of the smearing", choices, sizeof choices), NULL);
}

/* One launch of link_smear, with staples from the level `from`, or from the links themselves. */
static lf_status mix(const smearing *s, lf_field *out, level from, double alpha, int turn)
{
    lf_context *context = out->owned.context;
    double failed = 0;
    const lf_link_smear_args args = {.out = out,
                                     .u = s->links.now,
                                     .in1 = from.turn[0],
                                     .in2 = from.turn[1],
                                     .in3 = from.turn[2],
                                     .alpha = alpha,
                                     .turn = turn,
                                     .along = !s->p.spatial,
                                     .failed = &failed,
                                     .with = {.spatial = s->p.spatial, .nested = from.turn[0]}};
    LF_TRY(lf_launch_link_smear(&args, lf_on(LF_BOTH)));
    if (failed != 0 && !context->rehearsal)
        return LF_FAIL(&context->error, LF_ERR_NUMERIC,
                       "%.0f of the smeared links are singular, and have no projection onto SU(%d)", failed,
                       out->params.nc);
    return LF_OK;
}

/* APE smearing is HYP's outermost level alone. */
static lf_status projected_step(const smearing *s)
{
    for (int turn = 1; turn <= 3 && s->inner.turn[0]; turn++)
        LF_TRY(mix(s, s->inner.turn[turn - 1], (level){0}, s->p.alpha[2], turn));
    for (int turn = 1; turn <= 3 && s->middle.turn[0]; turn++)
        LF_TRY(mix(s, s->middle.turn[turn - 1], s->inner, s->p.alpha[1], turn));
    return mix(s, s->links.next, s->middle, s->p.alpha[0], 0);
}

static lf_status stout_step(const smearing *s)
{
    const lf_link_flow_args args = {
        .out = s->links.next, .u = s->links.now, .weight = s->p.rho, .with.spatial = s->p.spatial};
    return lf_launch_link_flow(&args, lf_on(LF_BOTH));
}

static lf_status borrow_levels(smearing *s)
{
    const lf_field *model = s->links.now;
    const int levels = lf_smear_alphas(s->p.method, s->p.spatial);
    for (int i = 0; i < 3 && levels > 1; i++)
        LF_TRY(lf_borrow_field(model->lattice, &model->params, &s->middle.turn[i]));
    for (int i = 0; i < 3 && levels > 2; i++)
        LF_TRY(lf_borrow_field(model->lattice, &model->params, &s->inner.turn[i]));
    return LF_OK;
}

lf_status lf_links_smear(lf_field *out, const lf_field *in, const lf_smear_params *params)
{
    lf_frame frame = lf_enter(lf_field_context(in), __func__);
    LF_STEP(lf_field_expect(in, LF_LINKS, __func__));
    lf_context *context = in->owned.context;
    LF_STEP(LF_NOT_NULL(context, params));
    smearing s = {0};
    LF_STEP(lf_params_import(context, &s.p, sizeof s.p, params, "lf_smear_params"));
    LF_STEP(check_params(context, &s.p));
    const bool is_stout = s.p.method == LF_SMEAR_STOUT;
    const lf_stepping_rules rules = {.name = s.p.spatial ? "smearing" : "smearing in four dimensions",
                                     .is_spatial = s.p.spatial || !s.p.steps,
                                     .takes_two_rows = is_stout};
    LF_STEP(lf_stepping_start(&s.links, out, in, rules));
    LF_STEP(s.p.steps ? borrow_levels(&s) : LF_OK);
    for (int step = 0; step < (context->rehearsal ? s.p.steps > 0 : s.p.steps); step++) {
        LF_STEP(is_stout ? stout_step(&s) : projected_step(&s));
        lf_stepping_advance(&s.links);
        if (s.p.progress)
            s.p.progress(step + 1, s.p.progress_data);
        LF_STEP((s.p.progress ? lf_context_check_stop_now : lf_context_check_stop)(context));
    }
    return lf_leave(&frame, lf_stepping_finish(&s.links, out, in));
}
