/* A staggered operator: its links in each precision, and its hops. */
#include "runtime/qcd/staggered.h"

#include "generator/storage.h"
#include "runtime/qcd/smear.h"

#include <math.h>

static void free_links(lf_hop_links *links)
{
    lf_field_destroy(links->fat);
    lf_field_destroy(links->lng);
    *links = (lf_hop_links){0};
}

static void finish_operator(lf_owned *object)
{
    lf_staggered *op = (lf_staggered *)object;
    for (int precision = LF_DOUBLE; precision <= LF_HALF; precision++)
        free_links(&op->links[precision]);
}

static lf_status check_params(lf_context *context, lf_staggered_params *p)
{
    p->u0 = p->u0 != 0 ? p->u0 : 1;
    if ((unsigned)p->action > LF_NAIVE)
        return LF_REFUSE(context, "action is %d, which is no lf_action", p->action);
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

static lf_status build_links(lf_staggered *op, const lf_field *u)
{
    const lf_staggered_params *p = &op->params;
    lf_hop_links *links = &op->links[LF_DOUBLE];
    lf_link_survey survey;
    LF_TRY(lf_field_create_like(u, LF_DOUBLE, LF_BOTH, &links->fat));
    if (p->action == LF_NAIVE) {
        LF_TRY(lf_field_copy(links->fat, u));
    } else {
        LF_TRY(lf_field_create_like(u, LF_DOUBLE, LF_BOTH, &links->lng));
        LF_TRY(p->action == LF_HISQ ? lf_smear_hisq(links->fat, links->lng, u, p->naik_epsilon)
                                    : lf_smear_asqtad(links->fat, links->lng, u, p->u0));
    }
    LF_TRY(lf_links_survey(links->fat, 1, &survey));
    if (!isfinite(survey.norm))
        return LF_FAIL(
            &op->owned.context->error, LF_ERR_NUMERIC,
            "the operator's links are not all finite; check the gauge field, u0 and the Naik epsilon");
    return LF_OK;
}

/* Smearing reads each link many times, so any other format is expanded first. */
static lf_status build_from_any_format(lf_staggered *op, const lf_field *gauge)
{
    const lf_field_params *g = &gauge->params;
    const lf_field_params bare = {.kind = LF_LINKS, .nc = g->nc, .ns = 1, .precision = LF_DOUBLE};
    if (lf_storage_equal(g, &bare) && !lf_field_is_remote(gauge))
        return build_links(op, gauge);
    lf_field *plain;
    LF_TRY(lf_field_create_like(gauge, LF_DOUBLE, LF_BOTH, &plain));
    lf_status status = lf_field_copy(plain, gauge);
    if (!status)
        status = build_links(op, plain);
    lf_field_destroy(plain);
    return status;
}

lf_status lf_staggered_create(const lf_field *gauge, const lf_staggered_params *params, lf_staggered **op)
{
    LF_COLLECTIVE(lf_field_context(gauge), lf_staggered_create(gauge, params, op));
    LF_TRY(lf_field_expect(gauge, LF_LINKS, __func__));
    lf_context *context = gauge->owned.context;
    LF_NEED(context, op);
    *op = NULL;
    LF_TRY(lf_lattice_expect_plain(gauge->lattice, __func__));
    lf_staggered_params complete;
    LF_TRY(lf_params_import(context, &complete, sizeof complete, params, "lf_staggered_params"));
    LF_TRY(check_params(context, &complete));
    lf_staggered *made = lf_owned_create(context, sizeof *made, finish_operator);
    if (!made)
        return LF_ERR_MEMORY;
    made->params = complete;
    const lf_status status = build_from_any_format(made, gauge);
    if (status)
        lf_owned_destroy(made);
    else
        *op = made;
    return status;
}

void lf_staggered_destroy(lf_staggered *op)
{
    lf_owned_destroy(op);
}

const lf_field *lf_staggered_fat_links(const lf_staggered *op)
{
    return op ? op->links[LF_DOUBLE].fat : NULL;
}

const lf_field *lf_staggered_long_links(const lf_staggered *op)
{
    return op ? op->links[LF_DOUBLE].lng : NULL;
}

/* Stores `exact` as `reconstruct` reals if it is unitary enough for that, and whole otherwise. */
static lf_status narrow(const lf_field *exact, lf_precision precision, int reconstruct, lf_field **copy)
{
    lf_field_params params = exact->params;
    params.precision = precision;
    params.reconstruct = params.nc == 3 ? reconstruct : 0;
    LF_TRY(lf_field_create(exact->lattice, &params, copy));
    const lf_status status = lf_field_copy(*copy, exact);
    if (status != LF_ERR_NUMERIC || !params.reconstruct)
        return status;
    lf_field_destroy(*copy);
    return narrow(exact, precision, 0, copy);
}

lf_status lf_staggered_prepare(lf_staggered *op, lf_precision precision)
{
    const lf_hop_links *exact = &op->links[LF_DOUBLE];
    lf_hop_links *links = &op->links[precision];
    if (links->fat)
        return LF_OK;
    lf_status status = narrow(exact->fat, precision, exact->lng ? 0 : 8, &links->fat);
    if (!status && exact->lng)
        status = narrow(exact->lng, precision, 9, &links->lng);
    if (status)
        free_links(links);
    return status;
}

int lf_staggered_reconstruct(const lf_staggered *op, lf_precision precision)
{
    const lf_hop_links *links = &op->links[precision];
    return (links->lng ? links->lng : links->fat)->params.reconstruct;
}

lf_status lf_staggered_hop(const lf_staggered *op, lf_hop hop)
{
    const lf_hop_links *links = &op->links[hop.precision];
    lf_arg args[9] = {lf_arg_field("out", hop.out), lf_arg_field("in", hop.in),
                      lf_arg_field("links", links->fat),
                      lf_arg_integer("antiperiodic", !op->params.periodic_time)};
    lf_arg *next = &args[4];
    if (links->lng)
        *next++ = lf_arg_field("long_links", links->lng);
    if (hop.x) {
        *next++ = lf_arg_field("x", hop.x);
        *next++ = lf_arg_real("a", hop.a);
    }
    if (hop.dot)
        *next = lf_arg_result("dot", hop.dot);
    char options[32];
    snprintf(options, sizeof options, "%s %s %s %s", links->lng ? "improved" : "", hop.dagger ? "dagger" : "",
             hop.x ? "xpay" : "", hop.dot ? "dot" : "");
    return lf_kernel_run("staggered_dslash", options, hop.parity, args);
}

lf_status lf_staggered_check_fields(const lf_staggered *op, const lf_field *out, const lf_field *in)
{
    const lf_field *links = op->links[LF_DOUBLE].fat, *fields[] = {out, in};
    lf_context *context = op->owned.context;
    if (!out || !in || lf_fields_overlap(out, LF_BOTH, in, LF_BOTH))
        return LF_REFUSE(context, "the operator needs two different fields");
    for (int i = 0; i < 2; i++) {
        const lf_field_params *p = &fields[i]->params;
        if (fields[i]->lattice != links->lattice)
            return LF_REFUSE(context, "a field belongs to another lattice than the operator");
        if (p->count > 1 || lf_field_is_remote(fields[i]))
            return LF_REFUSE(context, "the operator acts on single fields on the device");
        if (p->kind != LF_SPINOR || p->nc != links->params.nc || p->ns != 1 || p->parity != LF_BOTH)
            return LF_REFUSE(
                context,
                "the operator acts on spinors of nc %d and ns 1 on both parities, but a field holds %s on %s",
                links->params.nc, lf_storage_describe(p).text, lf_vocabulary_name(&lf_parities, p->parity));
    }
    return LF_OK;
}

lf_status lf_staggered_apply(lf_staggered *op, double mass, lf_field *out, const lf_field *in)
{
    LF_NEED_HANDLE(op);
    LF_COLLECTIVE(op->owned.context, lf_staggered_apply(op, mass, out, in));
    LF_TRY(lf_staggered_check_fields(op, out, in));
    return lf_staggered_hop(op, (lf_hop){LF_DOUBLE, LF_BOTH, .out = out, .in = in, .x = in, .a = 2 * mass});
}
