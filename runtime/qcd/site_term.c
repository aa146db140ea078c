/* Gamma matrices, the twist and the clover term, applied to spinors. */
#include "runtime/qcd/site_term.h"

#include <math.h>

lf_status lf_spinor_gamma(lf_field *out, int mu, const lf_field *in)
{
    LF_COLLECTIVE(lf_field_context(out), lf_spinor_gamma(out, mu, in));
    LF_TRY(lf_field_expect(out, LF_SPINOR, __func__));
    lf_job_note(out->owned.context, &mu, sizeof mu);
    return lf_kernel_run_sets(
        "gamma", NULL,
        (lf_arg[]){lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_integer("mu", mu), lf_arg_end()});
}

lf_status lf_spinor_chiral(lf_field *out, int sign, const lf_field *in)
{
    LF_COLLECTIVE(lf_field_context(out), lf_spinor_chiral(out, sign, in));
    LF_TRY(lf_field_expect(out, LF_SPINOR, __func__));
    if (sign != 1 && sign != -1)
        return LF_REFUSE(out->owned.context, "the sign of a chiral projector is %d; allowed: 1, -1", sign);
    lf_job_note(out->owned.context, &sign, sizeof sign);
    const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_integer("mu", 5),
                           lf_arg_integer("plus", sign > 0), lf_arg_end()};
    return lf_kernel_run_sets("gamma", "project", args);
}

void lf_site_term_add_fields(const lf_site_term *term, bool is_twisted, lf_arg_list *list)
{
    if (term->clover && (is_twisted || !term->inverse))
        lf_args_add(list, lf_arg_field("clover", term->clover));
    if (term->clover && term->inverse)
        lf_args_add(list, lf_arg_field("clover_inverse", term->clover_inverse));
}

lf_status lf_site_term_kernel(const lf_site_term *term, bool is_doublet, lf_arg_list *list,
                              lf_kernel **kernel)
{
    const bool is_twisted = !term->clover || is_doublet || term->twist != 0;
    char options[64];
    snprintf(options, sizeof options, "%s %s %s %s", term->clover && is_twisted ? "twist" : "",
             term->inverse ? "inverse" : "", term->dagger && is_twisted ? "dagger" : "",
             is_doublet ? "doublet" : "");
    lf_site_term_add_fields(term, is_twisted, list);
    if (is_twisted)
        lf_args_add(list, lf_arg_real("twist", term->twist));
    if (is_doublet)
        lf_args_add(list, lf_arg_real("split", term->split));
    return lf_kernel_from_args(term->clover ? "clover" : "twist_gamma", options, list->items, kernel);
}

static lf_status import_term(lf_context *context, lf_site_term *term, const lf_site_term *given)
{
    LF_TRY(lf_params_import(context, term, sizeof *term, given, "lf_site_term"));
    if (!isfinite(term->twist * term->twist + term->split * term->split))
        return LF_REFUSE(context, "the twist is %g and the split %g; their squares must be finite",
                         term->twist, term->split);
    if (term->clover ? term->inverse && !term->clover_inverse : term->clover_inverse != NULL)
        return LF_REFUSE(context,
                         "the inverse of a term with a clover needs both \"clover\" and \"clover_inverse\"");
    if (!term->clover && term->inverse &&
        fabs(1 + term->twist * term->twist - term->split * term->split) < 1e-14 * term->split * term->split)
        return LF_FAIL(&context->error, LF_ERR_NUMERIC, "a twist of %g and a split of %g have no inverse",
                       term->twist, term->split);
    lf_job_note(context, LF_NUMBERS(term->twist, term->split, term->inverse, term->dagger));
    return LF_OK;
}

static lf_status apply(const lf_site_term *term, bool is_doublet, lf_arg_list *list)
{
    lf_kernel *kernel;
    LF_TRY(lf_site_term_kernel(term, is_doublet, list, &kernel));
    return lf_kernel_launch_sets(kernel, list->items->as.field->params.parity, list->items);
}

lf_status lf_site_term_apply(lf_field *out, const lf_site_term *term, const lf_field *in)
{
    LF_COLLECTIVE(lf_field_context(out), lf_site_term_apply(out, term, in));
    LF_TRY(lf_field_expect(out, LF_SPINOR, __func__));
    lf_site_term complete;
    LF_TRY(import_term(out->owned.context, &complete, term));
    if (complete.split != 0)
        return LF_REFUSE(out->owned.context, "the split is %g, but one flavour has none", complete.split);
    return apply(&complete, false,
                 &(lf_arg_list){{lf_arg_field("out", out), lf_arg_field("in", in)}, .count = 2});
}

lf_status lf_site_term_apply_doublet(lf_field *const out[2], const lf_site_term *term, lf_field *const in[2])
{
    LF_NEED_HANDLE(out);
    LF_COLLECTIVE(lf_field_context(*out), lf_site_term_apply_doublet(out, term, in));
    LF_TRY(lf_field_expect(*out, LF_SPINOR, __func__));
    lf_context *context = out[0]->owned.context;
    LF_NEED(context, out[1]);
    LF_NEED(context, in);
    LF_NEED(context, in[1]);
    lf_site_term complete;
    LF_TRY(import_term(context, &complete, term));
    /* The inverse of such a term is A^-1, which the doublet's kernel would take for A^-2. */
    if (complete.clover && complete.twist == 0 && complete.split == 0) {
        if (lf_fields_overlap(out[0], out[0]->params.parity, out[1], out[1]->params.parity))
            return LF_REFUSE(context, "the two flavours of the result must be different fields");
        if (lf_fields_overlap(out[0], out[0]->params.parity, in[1], in[1]->params.parity))
            return LF_REFUSE(context, "without a twist or a split, the flavours cannot change places");
        LF_TRY(lf_site_term_apply(out[0], &complete, in[0]));
        return lf_site_term_apply(out[1], &complete, in[1]);
    }
    lf_arg_list list = {{lf_arg_field("out", out[0]), lf_arg_field("out_down", out[1]),
                         lf_arg_field("in", in[0]), lf_arg_field("in_down", in[1])},
                        .count = 4};
    return apply(&complete, true, &list);
}
