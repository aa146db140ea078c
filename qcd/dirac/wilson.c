/* An operator of the Wilson family: its fields in each precision, and its products. */
#include "qcd/dirac/wilson.h"

#include "launchers.h"
#include "qcd/dirac/boundary.h"
#include "qcd/dirac/operator.h"
#include "qcd/dirac/site_term.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/field/layout.h"

#include <latforge/links.h>
#include <math.h>

static void free_fields(lf_wilson_fields *f)
{
    lf_field_destroy(f->links);
    lf_field_destroy(f->clover);
    lf_field_destroy(f->inverse);
    *f = (lf_wilson_fields){0};
}

static void finish_operator(lf_owned *object)
{
    for (int precision = LF_DOUBLE; precision <= LF_HALF; precision++)
        free_fields(&((lf_wilson *)object)->fields[precision]);
}

static lf_status check_params(lf_context *context, lf_wilson_params *p)
{
    p->anisotropy = p->anisotropy != 0 ? p->anisotropy : 1;
    p->cf = p->cf != 0 ? p->cf : 1;
    if (!(p->kappa > 0 && p->kappa <= 1e3))
        return LF_REFUSE(context, "kappa is %g; it must be positive, and at most 1000", p->kappa);
    if (!(fabs(p->csw) <= 1e6 && fabs(p->mu) <= 1e6))
        return LF_REFUSE(context, "csw is %g and mu %g; each must be within 1e6 of zero", p->csw, p->mu);
    if (!(fabs(p->epsilon) <= 1e6))
        return LF_REFUSE(context, "epsilon is %g; it must be within 1e6 of zero", p->epsilon);
    if (!(p->anisotropy >= 1e-6 && p->anisotropy <= 1e6))
        return LF_REFUSE(context, "the anisotropy is %g; allowed: 1e-6 to 1e6", p->anisotropy);
    if (!(p->cf > 0 && p->cf <= 1e6))
        return LF_REFUSE(context, "cf is %g; it must be positive, and at most 1e6", p->cf);
    if (p->clover && p->csw != 0)
        return LF_REFUSE(context, "give either csw or a clover term of your own");
    const double choices[] = {p->kappa,      p->csw,     p->mu, p->periodic_time,
                              p->anisotropy, !p->clover, p->cf, p->epsilon};
    return lf_ranks_agree(&context->ranks,
                          lf_agreement_on("the action's parameters", choices, sizeof choices), NULL);
}

static lf_status build_clover(lf_wilson *op)
{
    lf_wilson_fields *f = &op->fields[LF_DOUBLE];
    const lf_wilson_params *p = &op->params;
    const lf_field_params params = {
        .size = sizeof params, .kind = LF_CLOVER, .nc = f->links->params.nc, .contents = LF_UNINITIALISED};
    LF_TRY(lf_field_create(f->links->lattice, &params, &f->clover));
    LF_TRY(p->clover ? lf_field_copy(f->clover, p->clover)
                     : lf_clover_build(f->clover, f->links, p->kappa * p->csw, p->kappa * p->csw));
    if (op->has_open_time)
        LF_TRY(lf_boundary_cut_clover(f->clover, 2 * p->kappa * (p->cf - 1)));
    LF_TRY(lf_field_create(f->links->lattice, &params, &f->inverse));
    return lf_clover_invert(f->inverse, f->clover, lf_wilson_twist(op), lf_wilson_split(op));
}

static lf_status find_boundary(lf_wilson *op)
{
    const lf_field *links = op->fields[LF_DOUBLE].links;
    LF_TRY(lf_links_have_open_time(links, &op->has_open_time));
    if (!op->has_open_time && op->params.cf != 1)
        return LF_REFUSE(op->owned.context, "cf is %g, but the links have no open boundary", op->params.cf);
    if (op->has_open_time && links->lattice->shape.dims[3] < 4)
        return LF_FAIL(&op->owned.context->error, LF_ERR_NUMERIC,
                       "time has open boundaries, and no slice lies between them");
    return LF_OK;
}

static lf_status build_fields(lf_wilson *op, const lf_field *gauge)
{
    lf_field **links = &op->fields[LF_DOUBLE].links;
    bool is_special;
    LF_TRY(lf_field_create_like(gauge, LF_DOUBLE, LF_BOTH, links));
    LF_TRY(lf_field_copy(*links, gauge));
    LF_TRY(lf_links_are_special(*links, LF_DOUBLE, &is_special));
    LF_TRY(lf_operator_check_phases(*links));
    LF_TRY(find_boundary(op));
    if (op->params.clover || op->params.csw != 0 || op->params.cf != 1)
        LF_TRY(build_clover(op));
    else
        LF_TRY(lf_site_term_check_inverse(op->owned.context, lf_wilson_twist(op), lf_wilson_split(op)));
    op->has_callers_clover = op->params.clover;
    op->params.clover = NULL;
    /* The clover term needed the links that this removes. */
    if (op->has_open_time)
        LF_TRY(lf_boundary_cut_links(*links));
    LF_TRY(lf_links_twist(*links, op->params.theta, 1));
    if (!is_special || lf_boundary_is_twisted(op->params.theta))
        return LF_OK;
    lf_field *whole = *links;
    const lf_status status = lf_links_sloppy(whole, LF_DOUBLE, 12, links);
    lf_field_destroy(*links == whole ? NULL : whole);
    return status;
}

static lf_status make(const lf_field *gauge, const lf_wilson_params *params, lf_wilson **op)
{
    lf_context *context = gauge->owned.context;
    lf_wilson_params complete;
    LF_TRY(lf_params_import(context, &complete, sizeof complete, params, "lf_wilson_params"));
    LF_TRY(check_params(context, &complete));
    lf_wilson *made = lf_owned_create(context, sizeof *made, finish_operator);
    if (!made)
        return LF_ERR_MEMORY;
    made->params = complete;
    const lf_status status = lf_owned_keep(context, build_fields(made, gauge), made);
    *op = status ? NULL : made;
    return status;
}

lf_status lf_wilson_create(const lf_field *gauge, const lf_wilson_params *params, lf_wilson **op)
{
    lf_frame frame = lf_enter(lf_field_context(gauge), __func__);
    LF_STEP(lf_field_expect(gauge, LF_LINKS, __func__));
    lf_context *context = gauge->owned.context;
    LF_STEP(LF_NOT_NULL(context, op));
    *op = NULL;
    LF_STEP(lf_lattice_expect_plain(gauge->lattice, __func__));
    return lf_leave(&frame, make(gauge, params, op));
}

/* The new links may not compress as the old did, so their field takes the old one's place. The clover term is
 * written in place, as the caller may hold it. The next solve makes new sloppy copies of all three. */
static lf_status take_fields(lf_wilson *op, lf_wilson_fields *fresh)
{
    lf_wilson_fields *exact = &op->fields[LF_DOUBLE];
    const lf_wilson_fields old = *exact;
    if (old.clover)
        LF_TRY(lf_field_copy(old.clover, fresh->clover));
    *exact = (lf_wilson_fields){fresh->links, old.clover, fresh->inverse};
    *fresh = (lf_wilson_fields){old.links, fresh->clover, old.inverse};
    for (int precision = LF_SINGLE; precision <= LF_HALF; precision++)
        free_fields(&op->fields[precision]);
    return LF_OK;
}

lf_status lf_wilson_replace_gauge(lf_wilson *op, const lf_field *gauge, const lf_field *clover)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(lf_operator_check_links(op->fields[LF_DOUBLE].links, gauge, "gauge"));
    LF_STEP(lf_operator_check_idle(context, op->solves));
    const bool takes_clover = op->has_callers_clover;
    if (takes_clover != (clover != NULL))
        return lf_leave(&frame,
                        LF_REFUSE(context, "the operator was made %s a clover term of your own, so it %s",
                                  takes_clover ? "with" : "without",
                                  takes_clover ? "needs a new one" : "takes none"));
    lf_wilson_params params = op->params;
    params.clover = clover;
    lf_wilson *fresh;
    LF_STEP(make(gauge, &params, &fresh));
    const lf_status status = take_fields(op, &fresh->fields[LF_DOUBLE]);
    op->has_open_time = status ? op->has_open_time : fresh->has_open_time;
    lf_owned_destroy(fresh);
    return lf_leave(&frame, status);
}

void lf_wilson_destroy(lf_wilson *op)
{
    lf_owned_destroy(op);
}

const lf_field *lf_wilson_clover(const lf_wilson *op)
{
    return op ? op->fields[LF_DOUBLE].clover : NULL;
}

static lf_status make_sloppy_fields(const lf_wilson *op, lf_precision precision, lf_wilson_fields *f)
{
    const lf_wilson_fields *exact = &op->fields[LF_DOUBLE];
    const bool are_whole = op->keeps_links_whole || lf_boundary_is_twisted(op->params.theta);
    LF_TRY(lf_links_sloppy(exact->links, precision, are_whole ? 0 : 12, &f->links));
    if (exact->clover) {
        LF_TRY(lf_links_sloppy(exact->clover, precision, 0, &f->clover));
        LF_TRY(lf_links_sloppy(exact->inverse, precision, 0, &f->inverse));
    }
    return lf_ranks_agree(&f->links->owned.context->ranks, (lf_agreement){"the inner precision", precision},
                          NULL);
}

lf_status lf_wilson_prepare(lf_wilson *op, lf_precision precision)
{
    lf_wilson_fields *all = op->fields;
    const lf_status status =
        all[precision].links ? LF_OK : make_sloppy_fields(op, precision, &all[precision]);
    if (status)
        free_fields(&all[precision]);
    return status;
}

static lf_site_term site_term_of(const lf_wilson *op, lf_precision precision, bool inverse, bool dagger)
{
    const lf_wilson_fields *f = &op->fields[precision];
    return (lf_site_term){sizeof(lf_site_term), f->clover, f->inverse, lf_wilson_twist(op),
                          lf_wilson_split(op),  inverse,   dagger};
}

static lf_status launch_together(const lf_wilson *op, lf_wilson_step step, lf_product product)
{
    static const double ones[LF_MAX_WIDTH] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    const lf_hop_shape shape = lf_wilson_has_site_term(op) ? step.shape : LF_BARE_HOP;
    const lf_site_term term = site_term_of(op, product.precision, shape >= LF_B_UNDER_HOP, product.dagger);
    const bool is_twisted = shape && term.twist != 0;
    const lf_wilson_dslash_args args = {.out = product.out,
                                        .in = product.in,
                                        .x = step.x,
                                        .links = op->fields[product.precision].links,
                                        .clover = shape ? lf_site_term_clover(&term, is_twisted) : NULL,
                                        .clover_inverse = lf_site_term_inverse(&term),
                                        .a = step.a ? step.a : ones,
                                        .k = step.k,
                                        .twist = term.twist,
                                        .spatial = 1 / op->params.anisotropy,
                                        .antiperiodic = !op->params.periodic_time,
                                        .members = product.width,
                                        .with = {.dagger = product.dagger,
                                                 .xpay = step.x,
                                                 .clover = shape && term.clover,
                                                 .twist = is_twisted,
                                                 .inverse = term.inverse,
                                                 .outside = shape == LF_B_UNDER_ALL}};
    return lf_launch_wilson_dslash(&args, (lf_launch_site){.parity = product.parity, .skip = product.skip});
}

/* The flavours of a doublet hop as a set. Its B mixes them, and so takes a launch of its own. */
static lf_status launch_doublet(const lf_wilson *op, lf_wilson_step step, lf_product product)
{
    const lf_field *const *out = (const lf_field *const *)product.out;
    const lf_hop_shape shape = step.shape;
    lf_product local = product;
    step.shape = LF_BARE_HOP;
    if (shape == LF_B_ON_X) {
        local.in = step.x;
        step.x = out;
        LF_TRY(lf_wilson_apply_site_term(op, false, local));
    }
    LF_TRY(launch_together(op, shape == LF_B_UNDER_HOP ? (lf_wilson_step){0} : step, product));
    if (shape < LF_B_UNDER_HOP)
        return LF_OK;
    local.in = out;
    LF_TRY(lf_wilson_apply_site_term(op, true, local));
    if (shape == LF_B_UNDER_ALL || !step.x)
        return LF_OK;
    return lf_launch_axpby(&(lf_axpby_args){.y = *out, .x = *step.x, .a = step.a ? *step.a : 1, .b = step.k},
                           (lf_launch_site){.parity = product.parity, .skip = product.skip});
}

/* A CPU gains more from its SIMD lanes, which take one member at a time. */
lf_status lf_wilson_launch(const lf_wilson *op, lf_wilson_step step, lf_product product)
{
    if (lf_wilson_flavours(op) == 2)
        return launch_doublet(op, step, product);
    if (op->owned.context->info.backend != LF_BACKEND_HOST)
        return launch_together(op, step, product);
    for (int m = 0; m < product.width; m++) {
        const lf_wilson_step own = {step.shape, step.x ? step.x + m : NULL, step.a ? step.a + m : NULL,
                                    step.k};
        lf_product one = product;
        one.width = 1;
        one.out += m;
        one.in += m;
        LF_TRY(launch_together(op, own, one));
    }
    return LF_OK;
}

lf_status lf_wilson_apply_site_term(const lf_wilson *op, bool inverse, lf_product product)
{
    const lf_site_term term = site_term_of(op, product.precision, inverse, product.dagger);
    const lf_launch_site where = {.parity = product.parity, .skip = product.skip};
    for (int m = 0; m < product.width; m++) {
        const lf_field *out = product.out[m], *in = product.in[m];
        LF_TRY(lf_wilson_flavours(op) == 2
                   ? lf_site_term_launch_doublet(&term, out, in, where)
                   : lf_site_term_launch(&term, (lf_flavours){out, NULL}, (lf_flavours){in, NULL}, where));
    }
    return LF_OK;
}

/* In the adjoint of the symmetric form, the inverse on its own sites comes first. */
lf_status lf_wilson_schur(const lf_wilson *op, lf_schur_form form, lf_product product)
{
    lf_product first = product, second = product;
    if (form == LF_SYMMETRIC && product.dagger && lf_wilson_has_site_term(op)) {
        LF_TRY(lf_wilson_apply_site_term(op, true, product));
        first.in = (const lf_field *const *)product.out;
    }
    first.out = product.scratch;
    first.parity ^= LF_BOTH;
    second.in = (const lf_field *const *)product.scratch;
    const lf_hop_shape shape = form == LF_ASYMMETRIC ? LF_B_ON_X
                               : product.dagger      ? LF_BARE_HOP
                                                     : LF_B_UNDER_HOP;
    LF_TRY(lf_wilson_launch(op, (lf_wilson_step){.shape = LF_B_UNDER_HOP}, first));
    return lf_wilson_launch(
        op, (lf_wilson_step){shape, product.in, NULL, -op->params.kappa * op->params.kappa}, second);
}

lf_status lf_wilson_apply(lf_wilson *op, bool dagger, lf_field *out, const lf_field *in)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, out));
    LF_STEP(LF_NOT_NULL(context, in));
    if (lf_fields_overlap(out, out->params.parity, in, in->params.parity))
        return lf_leave(&frame, LF_REFUSE(context, "the operator needs two different fields"));
    LF_STEP(lf_wilson_launch(op, (lf_wilson_step){LF_B_ON_X, &in, NULL, -op->params.kappa},
                             (lf_product){LF_DOUBLE, 1, &out, &in, out->params.parity, .dagger = dagger}));
    return lf_leave(&frame, op->has_open_time ? lf_boundary_cut_spinor(out) : LF_OK);
}

lf_status lf_wilson_hop(lf_wilson *op, bool dagger, lf_field *out, const lf_field *in)
{
    LF_NEED_HANDLE(op);
    lf_frame frame = lf_enter(op->owned.context, __func__);
    LF_STEP(LF_NOT_NULL(op->owned.context, out));
    return lf_leave(&frame, lf_wilson_launch(
                                op, (lf_wilson_step){0},
                                (lf_product){LF_DOUBLE, 1, &out, &in, out->params.parity, .dagger = dagger}));
}

lf_status lf_wilson_apply_schur(lf_wilson *op, lf_schur_form form, bool dagger, lf_field *out,
                                const lf_field *in)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, out));
    LF_STEP(LF_NOT_NULL(context, in));
    LF_STEP(lf_field_expect(out, LF_SPINOR, __func__));
    const lf_parity own = out->params.parity == LF_ODD ? LF_ODD : LF_EVEN;
    if ((unsigned)form > LF_ASYMMETRIC || lf_fields_overlap(out, own, in, own))
        return lf_leave(&frame, LF_REFUSE(context, "the even-odd operator needs a form that is symmetric or "
                                                   "asymmetric, and two different fields"));
    if (out->params.count > lf_wilson_flavours(op))
        return lf_leave(
            &frame,
            LF_REFUSE(context, "the even-odd operator is applied to single fields; pass views of members"));
    lf_field *scratch, written = *out;
    written.params.parity = own;
    LF_STEP(lf_borrow_like(out, LF_DOUBLE, own ^ LF_BOTH, &scratch));
    LF_STEP(lf_wilson_schur(op, form, (lf_product){LF_DOUBLE, 1, &out, &in, own, &scratch, dagger, NULL}));
    return lf_leave(&frame, op->has_open_time ? lf_boundary_cut_spinor(&written) : LF_OK);
}
