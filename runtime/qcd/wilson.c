/* An operator of the Wilson family: its fields in each precision, and its products. */
#include "runtime/qcd/wilson.h"

#include "runtime/qcd/boundary.h"
#include "runtime/qcd/operator.h"
#include "runtime/qcd/site_term.h"

#include <latforge/boundary.h>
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

static double twist_of(const lf_wilson *op)
{
    return 2 * op->params.kappa * op->params.mu;
}

static lf_status check_params(lf_context *context, lf_wilson_params *p)
{
    p->anisotropy = p->anisotropy != 0 ? p->anisotropy : 1;
    p->cf = p->cf != 0 ? p->cf : 1;
    if (!(p->kappa > 0 && p->kappa <= 1e3))
        return LF_REFUSE(context, "kappa is %g; it must be positive, and at most 1000", p->kappa);
    if (!(fabs(p->csw) <= 1e6 && fabs(p->mu) <= 1e6))
        return LF_REFUSE(context, "csw is %g and mu %g; each must be within 1e6 of zero", p->csw, p->mu);
    if (!(p->anisotropy >= 1e-6 && p->anisotropy <= 1e6))
        return LF_REFUSE(context, "the anisotropy is %g; allowed: 1e-6 to 1e6", p->anisotropy);
    if (!(p->cf > 0 && p->cf <= 1e6))
        return LF_REFUSE(context, "cf is %g; it must be positive, and at most 1e6", p->cf);
    if (p->clover && p->csw != 0)
        return LF_REFUSE(context, "give either csw or a clover term of your own");
    const double choices[] = {p->kappa, p->csw, p->mu, p->periodic_time, p->anisotropy, !p->clover, p->cf};
    return lf_job_meet(context, lf_subject_of("the action's parameters", choices, sizeof choices), NULL);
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
    return lf_clover_invert(f->inverse, f->clover, twist_of(op), 0);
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

/* A CPU is limited by arithmetic, so its double-precision links stay whole. */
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
    op->has_callers_clover = op->params.clover;
    op->params.clover = NULL;
    /* The clover term needed the links that this removes. */
    if (op->has_open_time)
        LF_TRY(lf_boundary_cut_links(*links));
    if (!is_special || op->owned.context->info.backend == LF_BACKEND_HOST)
        return LF_OK;
    lf_field *whole = *links;
    const lf_status status = lf_links_narrow(whole, LF_DOUBLE, 12, links);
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
    LF_COLLECTIVE(lf_field_context(gauge), lf_wilson_create(gauge, params, op));
    LF_TRY(lf_field_expect(gauge, LF_LINKS, __func__));
    lf_context *context = gauge->owned.context;
    LF_NEED(context, op);
    *op = NULL;
    LF_TRY(lf_lattice_expect_plain(gauge->lattice, __func__));
    return make(gauge, params, op);
}

/* The new links may not compress as the old did, so their field takes the old one's place. The clover term is
 * written in place, as the caller may hold it. The next solve narrows all three afresh. */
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
    LF_COLLECTIVE(context, lf_wilson_replace_gauge(op, gauge, clover));
    LF_TRY(lf_operator_check_links(op->fields[LF_DOUBLE].links, gauge, "gauge"));
    LF_TRY(lf_operator_check_idle(context, op->solves));
    const bool takes_clover = op->has_callers_clover;
    if (takes_clover != (clover != NULL))
        return LF_REFUSE(context, "the operator was made %s a clover term of your own, so it %s",
                         takes_clover ? "with" : "without", takes_clover ? "needs a new one" : "takes none");
    lf_wilson_params params = op->params;
    params.clover = clover;
    lf_wilson *fresh;
    LF_TRY(make(gauge, &params, &fresh));
    const lf_status status = take_fields(op, &fresh->fields[LF_DOUBLE]);
    op->has_open_time = status ? op->has_open_time : fresh->has_open_time;
    lf_owned_destroy(fresh);
    return status;
}

void lf_wilson_destroy(lf_wilson *op)
{
    lf_owned_destroy(op);
}

const lf_field *lf_wilson_clover(const lf_wilson *op)
{
    return op ? op->fields[LF_DOUBLE].clover : NULL;
}

static lf_status narrow_fields(const lf_wilson_fields *exact, lf_precision precision, lf_wilson_fields *f)
{
    LF_TRY(lf_links_narrow(exact->links, precision, 12, &f->links));
    if (exact->clover) {
        LF_TRY(lf_links_narrow(exact->clover, precision, 0, &f->clover));
        LF_TRY(lf_links_narrow(exact->inverse, precision, 0, &f->inverse));
    }
    return lf_job_meet(f->links->owned.context, (lf_subject){"the inner precision", precision}, NULL);
}

lf_status lf_wilson_prepare(void *op, lf_precision precision)
{
    lf_wilson_fields *all = ((lf_wilson *)op)->fields;
    const lf_status status =
        all[precision].links ? LF_OK : narrow_fields(&all[LF_DOUBLE], precision, &all[precision]);
    if (status)
        free_fields(&all[precision]);
    return status;
}

static lf_site_term site_term_of(const lf_wilson *op, lf_precision precision, bool inverse, bool dagger)
{
    const lf_wilson_fields *f = &op->fields[precision];
    return (lf_site_term){sizeof(lf_site_term), f->clover, f->inverse, twist_of(op), 0, inverse, dagger};
}

static lf_status launch_together(const lf_wilson *op, lf_precision precision, lf_wilson_step step,
                                 lf_product product)
{
    const lf_hop_shape shape = lf_wilson_has_site_term(op) ? step.shape : LF_BARE_HOP;
    const lf_site_term term = site_term_of(op, precision, shape >= LF_B_UNDER_HOP, product.dagger);
    const bool is_twisted = shape && term.twist != 0;
    lf_arg_list list = {0};
    for (int m = 0; m < product.width; m++) {
        lf_args_add_member(&list, product.width, m, lf_arg_field("out", product.out[m]));
        lf_args_add_member(&list, product.width, m, lf_arg_field("in", product.in[m]));
        if (step.x) {
            lf_args_add_member(&list, product.width, m, lf_arg_field("x", step.x[m]));
            lf_args_add_member(&list, product.width, m, lf_arg_real("a", step.a ? step.a[m] : 1));
        }
    }
    lf_args_add(&list, lf_arg_field("links", op->fields[precision].links));
    lf_args_add(&list, lf_arg_real("spatial", 1 / op->params.anisotropy));
    lf_args_add(&list, lf_arg_integer("antiperiodic", !op->params.periodic_time));
    if (step.x)
        lf_args_add(&list, lf_arg_real("k", step.k));
    if (shape)
        lf_site_term_add_fields(&term, is_twisted, &list);
    if (is_twisted)
        lf_args_add(&list, lf_arg_real("twist", term.twist));
    char options[64];
    snprintf(options, sizeof options, "%s %s %s %s %s %s", product.dagger ? "dagger" : "",
             step.x ? "xpay" : "", shape && term.clover ? "clover" : "", is_twisted ? "twist" : "",
             term.inverse ? "inverse" : "", shape == LF_B_UNDER_ALL ? "outside" : "");
    lf_kernel *kernel;
    LF_TRY(lf_kernel_from_args("wilson_dslash", options, list.items, &kernel));
    return lf_kernel_steer(kernel, step.parity, (lf_steering){product.gate, NULL}, list.items);
}

/* A CPU gains more from its SIMD lanes, which take one member at a time. */
lf_status lf_wilson_launch(const lf_wilson *op, lf_precision precision, lf_wilson_step step,
                           lf_product product)
{
    const int at_once = op->owned.context->info.backend == LF_BACKEND_HOST ? 1 : product.width;
    for (int m = 0; m < product.width; m += at_once) {
        const lf_wilson_step own = {step.shape, step.parity, step.x ? step.x + m : NULL,
                                    step.a ? step.a + m : NULL, step.k};
        LF_TRY(launch_together(
            op, precision, own,
            (lf_product){at_once, product.out + m, product.in + m, product.dagger, product.gate}));
    }
    return LF_OK;
}

lf_status lf_wilson_undo_site_term(const lf_wilson *op, lf_precision precision, lf_parity parity,
                                   lf_product product)
{
    const lf_site_term term = site_term_of(op, precision, true, product.dagger);
    for (int m = 0; m < product.width; m++) {
        lf_arg_list list = {{lf_arg_field("out", product.out[m]), lf_arg_field("in", product.in[m])},
                            .count = 2};
        lf_kernel *kernel;
        LF_TRY(lf_site_term_kernel(&term, false, &list, &kernel));
        LF_TRY(lf_kernel_steer(kernel, parity, (lf_steering){product.gate, NULL}, list.items));
    }
    return LF_OK;
}

/* In the adjoint of the symmetric form, the inverse on its own sites comes first. */
lf_status lf_wilson_schur(const lf_wilson *op, lf_precision precision, lf_schur_form form,
                          lf_field *const *half_way, lf_product product)
{
    const lf_parity other = half_way[0]->params.parity, own = other ^ LF_BOTH;
    lf_product first = product, second = product;
    if (form == LF_SYMMETRIC && product.dagger && lf_wilson_has_site_term(op)) {
        LF_TRY(lf_wilson_undo_site_term(op, precision, own, product));
        first.in = (const lf_field *const *)product.out;
    }
    first.out = half_way;
    second.in = (const lf_field *const *)half_way;
    const lf_hop_shape shape = form == LF_ASYMMETRIC ? LF_B_ON_X
                               : product.dagger      ? LF_BARE_HOP
                                                     : LF_B_UNDER_HOP;
    LF_TRY(
        lf_wilson_launch(op, precision, (lf_wilson_step){.shape = LF_B_UNDER_HOP, .parity = other}, first));
    return lf_wilson_launch(
        op, precision, (lf_wilson_step){shape, own, product.in, NULL, -op->params.kappa * op->params.kappa},
        second);
}

lf_status lf_wilson_apply(lf_wilson *op, bool dagger, lf_field *out, const lf_field *in)
{
    LF_NEED_HANDLE(op);
    LF_COLLECTIVE(op->owned.context, lf_wilson_apply(op, dagger, out, in));
    LF_NEED(op->owned.context, out);
    if (in && lf_fields_overlap(out, out->params.parity, in, in->params.parity))
        return LF_REFUSE(op->owned.context, "the operator needs two different fields");
    LF_TRY(lf_wilson_launch(op, LF_DOUBLE,
                            (lf_wilson_step){LF_B_ON_X, out->params.parity, &in, NULL, -op->params.kappa},
                            (lf_product){1, &out, &in, dagger, NULL}));
    return op->has_open_time ? lf_boundary_cut_spinor(out) : LF_OK;
}

lf_status lf_wilson_hop(lf_wilson *op, bool dagger, lf_field *out, const lf_field *in)
{
    LF_NEED_HANDLE(op);
    LF_COLLECTIVE(op->owned.context, lf_wilson_hop(op, dagger, out, in));
    LF_NEED(op->owned.context, out);
    return lf_wilson_launch(op, LF_DOUBLE, (lf_wilson_step){.parity = out->params.parity},
                            (lf_product){1, &out, &in, dagger, NULL});
}

lf_status lf_wilson_apply_schur(lf_wilson *op, lf_schur_form form, bool dagger, lf_field *out,
                                const lf_field *in)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    LF_COLLECTIVE(context, lf_wilson_apply_schur(op, form, dagger, out, in));
    LF_NEED(context, out);
    LF_NEED(context, in);
    LF_TRY(lf_field_expect(out, LF_SPINOR, __func__));
    const lf_parity own = out->params.parity == LF_ODD ? LF_ODD : LF_EVEN;
    if ((unsigned)form > LF_ASYMMETRIC || lf_fields_overlap(out, own, in, own))
        return LF_REFUSE(
            context,
            "the even-odd operator needs a form that is symmetric or asymmetric, and two different fields");
    lf_field *half_way;
    LF_TRY(lf_field_create_like(out, LF_DOUBLE, own ^ LF_BOTH, &half_way));
    const lf_status status =
        lf_wilson_schur(op, LF_DOUBLE, form, &half_way, (lf_product){1, &out, &in, dagger, NULL});
    lf_field_destroy(half_way);
    if (status || !op->has_open_time)
        return status;
    lf_field written = *out;
    written.params.parity = own;
    return lf_boundary_cut_spinor(&written);
}
