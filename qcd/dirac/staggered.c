/* A staggered operator: its links in each precision, and its hops. */
#include "qcd/dirac/staggered.h"

#include "generator/base/storage.h"
#include "qcd/dirac/boundary.h"
#include "qcd/dirac/operator.h"
#include "qcd/gauge/smear.h"
#include "qcd/solver/linop.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"

#include <latforge/links.h>
#include <math.h>

static void free_links(const lf_staggered *op, lf_hop_links *links)
{
    const bool is_exact = links == &op->exact;
    lf_field_destroy(is_exact || links->fat != op->exact.fat ? links->fat : NULL);
    lf_field_destroy(is_exact || links->lng != op->exact.lng ? links->lng : NULL);
    *links = (lf_hop_links){0};
}

static void free_inner_links(lf_staggered *op)
{
    for (int precision = LF_DOUBLE; precision <= LF_HALF; precision++)
        free_links(op, &op->inner[precision]);
}

static void finish_operator(lf_owned *object)
{
    lf_staggered *op = (lf_staggered *)object;
    free_inner_links(op);
    free_links(op, &op->exact);
}

static lf_status check_params(lf_context *context, lf_staggered_params *p)
{
    p->u0 = p->u0 != 0 ? p->u0 : 1;
    if ((unsigned)p->action > LF_NAIVE)
        return LF_REFUSE(context, "action is %d, which is no lf_staggered_action", p->action);
    if (!(p->u0 > 0 && isfinite(p->u0)))
        return LF_REFUSE(context, "u0 is %g; it must be positive", p->u0);
    if (!isfinite(p->naik_epsilon))
        return LF_REFUSE(context, "the Naik epsilon is %g; it must be finite", p->naik_epsilon);
    if (p->u0 != 1 && p->action != LF_ASQTAD)
        return LF_REFUSE(context, "u0 is %g, but only the asqtad action has a u0", p->u0);
    if (p->naik_epsilon != 0 && p->action != LF_HISQ)
        return LF_REFUSE(context, "the Naik epsilon is %g, but only the HISQ action has one",
                         p->naik_epsilon);
    return LF_OK;
}

/* Bounds D^+ D for the kernel staggered_normal, which adds in fixed point. Each of a site's eight hops of one
 * length multiplies a vector's norm by at most its link's, and that norm is at most sqrt(2 Nc) times the
 * vector's largest real. A tenth more covers the rounding of sloppy links and of the fixed-point terms. */
static lf_status bound_gain(lf_staggered *op)
{
    const lf_field *fields[] = {op->exact.fat, op->exact.lng};
    double norm_of_d = 0;
    for (int i = 0; i < (op->exact.lng ? 2 : 1); i++) {
        lf_link_survey survey;
        LF_TRY(lf_links_survey(fields[i], 1, &survey));
        norm_of_d += 8 * sqrt(survey.stretch2);
    }
    op->gain = fmax(1e-10, 1.1 / 2 * sqrt(2.0 * op->exact.fat->params.nc) * norm_of_d * norm_of_d);
    if (!isfinite(norm_of_d))
        return LF_FAIL(
            &op->owned.context->error, LF_ERR_NUMERIC,
            "the operator's links are not all finite; check the links given, u0 and the Naik epsilon");
    return LF_OK;
}

static lf_status build_links(lf_staggered *op, const lf_field *u)
{
    const lf_staggered_params *p = &op->params;
    lf_hop_links *links = &op->exact;
    bool is_open;
    LF_TRY(lf_links_have_open_time(u, &is_open));
    if (is_open)
        return LF_FAIL(&op->owned.context->error, LF_ERR_NUMERIC,
                       "time has an open boundary, which naive quarks, asqtad and HISQ cannot keep: "
                       "only the Wilson family has boundary terms");
    LF_TRY(lf_operator_check_phases(u));
    LF_TRY(lf_field_create_like(u, LF_DOUBLE, LF_BOTH, &links->fat));
    if (p->action == LF_NAIVE)
        return lf_field_copy(links->fat, u);
    LF_TRY(lf_field_create_like(u, LF_DOUBLE, LF_BOTH, &links->lng));
    return p->action == LF_HISQ ? lf_smear_hisq(links->fat, links->lng, u, p->naik_epsilon)
                                : lf_smear_asqtad(links->fat, links->lng, u, p->u0);
}

/* Smearing reads each link many times, so any other format is expanded first. */
static lf_status build_from_any_format(lf_staggered *op, const lf_field *gauge)
{
    const lf_field_params *g = &gauge->params;
    const lf_field_params bare = {.kind = LF_LINKS, .nc = g->nc, .ns = 1, .precision = LF_DOUBLE};
    if (lf_storage_equal(g, &bare) && !lf_field_is_remote(gauge))
        return build_links(op, gauge);
    lf_field *plain;
    lf_frame frame = lf_enter_locally(op->owned.context);
    LF_STEP(lf_borrow_like(gauge, LF_DOUBLE, LF_BOTH, &plain));
    LF_STEP(lf_field_copy(plain, gauge));
    return lf_leave(&frame, build_links(op, plain));
}

/* Copying removes the phases and the boundary sign that the field declares, and the hop applies MILC's phases
 * and the operator's boundary. If those differed, the caller would not get the operator that it built. */
static lf_status take_links(const lf_staggered *op, const lf_field *given, bool are_long, lf_field **copy)
{
    lf_context *context = op->owned.context;
    const lf_field_params *p = &given->params;
    const char *role = are_long ? "long" : "fat";
    if (p->phases && p->phases != LF_MILC_PHASES)
        return LF_REFUSE(
            context,
            "the %s links carry other phases than MILC's, which the operator uses; copy them to a "
            "field without phases",
            role);
    if (p->boundary_sign && op->params.periodic_time)
        return LF_REFUSE(context, "the %s links carry a boundary sign, but the operator's time is periodic",
                         role);
    if (p->boundary_sign && p->boundary_sign != (are_long ? LF_THREE_HOP_SIGN : LF_ONE_HOP_SIGN))
        return LF_REFUSE(context, "the boundary sign of the %s links must be %s, or none", role,
                         are_long ? "three-hop" : "one-hop");
    LF_TRY(lf_field_create_like(given, LF_DOUBLE, LF_BOTH, copy));
    return lf_field_copy(*copy, given);
}

/* A gauge field to smear, or the fat links and the long ones. */
typedef struct {
    const lf_field *links, *lng;
    bool is_gauge;
} link_source;

static lf_status take_finished_links(lf_staggered *op, const lf_field *fat, const lf_field *lng)
{
    if (!lng != (op->params.action == LF_NAIVE))
        return LF_REFUSE(
            op->owned.context, "%s",
            lng ? "the naive action has no long links"
                : "the long links are NULL; for an operator without any, choose the naive action");
    if (lng)
        LF_TRY(lf_operator_check_links(fat, lng, "long"));
    LF_TRY(take_links(op, fat, false, &op->exact.fat));
    LF_TRY(lf_operator_check_phases(op->exact.fat));
    return lng ? take_links(op, lng, true, &op->exact.lng) : LF_OK;
}

static lf_status complete_links(lf_staggered *op, link_source from)
{
    LF_TRY(from.is_gauge ? build_from_any_format(op, from.links)
                         : take_finished_links(op, from.links, from.lng));
    LF_TRY(lf_links_twist(op->exact.fat, op->params.theta, 1));
    if (op->exact.lng)
        LF_TRY(lf_links_twist(op->exact.lng, op->params.theta, 3));
    return bound_gain(op);
}

static lf_status make(lf_context *context, link_source from, const lf_staggered_params *params,
                      lf_staggered **op)
{
    lf_staggered_params complete;
    LF_TRY(lf_params_import(context, &complete, sizeof complete, params, "lf_staggered_params"));
    LF_TRY(check_params(context, &complete));
    const double choices[] = {complete.action, complete.u0, complete.naik_epsilon, complete.periodic_time};
    LF_TRY(lf_ranks_agree(&context->ranks,
                          lf_agreement_on("the action's parameters", choices, sizeof choices), NULL));
    lf_staggered *made = lf_owned_create(context, sizeof *made, finish_operator);
    if (!made)
        return LF_ERR_MEMORY;
    made->params = complete;
    const lf_status status = lf_owned_keep(context, complete_links(made, from), made);
    *op = status ? NULL : made;
    return status;
}

static lf_status create(link_source from, const lf_staggered_params *params, lf_staggered **op,
                        const char *caller)
{
    LF_NEED_HANDLE(from.links);
    LF_TRY(lf_field_expect(from.links, LF_LINKS, caller));
    lf_context *context = from.links->owned.context;
    if (!op)
        return LF_REFUSE(context, "%s: op is NULL", caller);
    *op = NULL;
    LF_TRY(lf_lattice_expect_plain(from.links->lattice, caller));
    return make(context, from, params, op);
}

lf_status lf_staggered_create(const lf_field *gauge, const lf_staggered_params *params, lf_staggered **op)
{
    lf_frame frame = lf_enter(lf_field_context(gauge), __func__);
    return lf_leave(&frame, create((link_source){gauge, NULL, true}, params, op, __func__));
}

lf_status lf_staggered_create_from_links(const lf_field *fat, const lf_field *lng,
                                         const lf_staggered_params *params, lf_staggered **op)
{
    lf_frame frame = lf_enter(lf_field_context(fat), __func__);
    return lf_leave(&frame, create((link_source){fat, lng, false}, params, op, __func__));
}

/* The new links are built in a second operator, so that a refusal changes nothing. They are then copied into
 * the old fields, which keeps the caller's pointers valid. The next solve makes new sloppy links. */
static lf_status replace(lf_staggered *op, link_source from)
{
    lf_staggered *fresh;
    LF_TRY(lf_operator_check_idle(op->owned.context, op->solves));
    LF_TRY(make(op->owned.context, from, &op->params, &fresh));
    free_inner_links(op);
    op->gain = fresh->gain;
    op->fingerprints[0] = op->fingerprints[1] = (lf_operator_fingerprint){0};
    lf_status status = lf_field_copy(op->exact.fat, fresh->exact.fat);
    if (!status && op->exact.lng)
        status = lf_field_copy(op->exact.lng, fresh->exact.lng);
    lf_owned_destroy(fresh);
    return status;
}

lf_status lf_staggered_replace_gauge(lf_staggered *op, const lf_field *gauge)
{
    LF_NEED_HANDLE(op);
    lf_frame frame = lf_enter(op->owned.context, __func__);
    LF_STEP(lf_operator_check_links(op->exact.fat, gauge, "gauge"));
    return lf_leave(&frame, replace(op, (link_source){gauge, NULL, true}));
}

lf_status lf_staggered_replace_links(lf_staggered *op, const lf_field *fat, const lf_field *lng)
{
    LF_NEED_HANDLE(op);
    lf_frame frame = lf_enter(op->owned.context, __func__);
    LF_STEP(lf_operator_check_links(op->exact.fat, fat, "fat"));
    return lf_leave(&frame, replace(op, (link_source){fat, lng, false}));
}

void lf_staggered_destroy(lf_staggered *op)
{
    lf_owned_destroy(op);
}

const lf_field *lf_staggered_fat_links(const lf_staggered *op)
{
    return op ? op->exact.fat : NULL;
}

const lf_field *lf_staggered_long_links(const lf_staggered *op)
{
    return op ? op->exact.lng : NULL;
}

lf_status lf_staggered_prepare(lf_staggered *op, lf_precision precision)
{
    const lf_hop_links *exact = &op->exact;
    lf_hop_links *links = &op->inner[precision];
    if (links->fat)
        return LF_OK;
    const bool is_special = !exact->lng && !lf_boundary_is_twisted(op->params.theta);
    lf_status status = lf_links_sloppy(exact->fat, precision, is_special ? 8 : 0, &links->fat);
    if (!status && exact->lng)
        status = lf_links_sloppy(exact->lng, precision, 9, &links->lng);
    if (!status)
        status =
            lf_ranks_agree(&op->owned.context->ranks, (lf_agreement){"the inner precision", precision}, NULL);
    if (status)
        free_links(op, links);
    return status;
}

lf_staggered_dslash_args lf_staggered_hop_args(const lf_staggered *op, const lf_hop_links *links)
{
    return (lf_staggered_dslash_args){.links = links->fat,
                                      .long_links = links->lng,
                                      .antiperiodic = !op->params.periodic_time,
                                      .with.improved = links->lng};
}

lf_status lf_staggered_apply(lf_staggered *op, double mass, lf_field *out, const lf_field *in)
{
    LF_NEED_HANDLE(op);
    lf_frame frame = lf_enter(op->owned.context, __func__);
    LF_STEP(lf_linop_check_fields(
        &(lf_linop){
            .lattice = op->exact.fat->lattice, .nc = op->exact.fat->params.nc, .ns = 1, .parity = LF_BOTH},
        out, in));
    lf_ranks_note(&op->owned.context->ranks, &mass, sizeof mass);
    if (out->params.count > 1 || in->params.count > 1)
        return lf_leave(&frame, LF_REFUSE(op->owned.context,
                                          "the operator is applied to single fields; pass views of members"));
    lf_staggered_dslash_args args = lf_staggered_hop_args(op, &op->exact);
    args.out = &out;
    args.in = args.x = &in;
    args.a = 2 * mass;
    args.with.xpay = true;
    return lf_leave(&frame, lf_launch_staggered_dslash(&args, lf_on(LF_BOTH)));
}
