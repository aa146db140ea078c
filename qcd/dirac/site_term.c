/* Gamma matrices, the twist and the clover term, applied to spinors. */
#include "qcd/dirac/site_term.h"

#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/field/layout.h"

#include <math.h>

lf_status lf_spinor_gamma(lf_field *out, int mu, const lf_field *in)
{
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_SPINOR, __func__));
    lf_ranks_note(&out->owned.context->ranks, &mu, sizeof mu);
    return lf_leave(
        &frame, lf_launch_gamma(&(lf_gamma_args){.out = out, .in = in, .mu = mu}, lf_on(out->params.parity)));
}

lf_status lf_spinor_chiral(lf_field *out, int sign, const lf_field *in)
{
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_SPINOR, __func__));
    if (sign != 1 && sign != -1)
        return lf_leave(&frame, LF_REFUSE(out->owned.context,
                                          "the sign of a chiral projector is %d; allowed: 1, -1", sign));
    lf_ranks_note(&out->owned.context->ranks, &sign, sizeof sign);
    const lf_gamma_args args = {.out = out, .in = in, .mu = 5, .plus = sign > 0, .with.project = true};
    return lf_leave(&frame, lf_launch_gamma(&args, lf_on(out->params.parity)));
}

const lf_field *lf_site_term_clover(const lf_site_term *term, bool is_twisted)
{
    return is_twisted || !term->inverse ? term->clover : NULL;
}

const lf_field *lf_site_term_inverse(const lf_site_term *term)
{
    return term->clover && term->inverse ? term->clover_inverse : NULL;
}

lf_status lf_site_term_launch(const lf_site_term *term, lf_flavours out, lf_flavours in, lf_launch_site where)
{
    const bool is_doublet = out.down;
    if (!term->clover) {
        const lf_twist_gamma_args args = {
            .out = out.up,
            .out_down = out.down,
            .in = in.up,
            .in_down = in.down,
            .twist = term->twist,
            .split = term->split,
            .with = {.inverse = term->inverse, .dagger = term->dagger, .doublet = is_doublet}};
        return lf_launch_twist_gamma(&args, where);
    }
    const bool is_twisted = is_doublet || term->twist != 0;
    const lf_clover_args args = {.out = out.up,
                                 .out_down = out.down,
                                 .in = in.up,
                                 .in_down = in.down,
                                 .clover = lf_site_term_clover(term, is_twisted),
                                 .clover_inverse = lf_site_term_inverse(term),
                                 .twist = term->twist,
                                 .split = term->split,
                                 .with = {.twist = is_twisted,
                                          .inverse = term->inverse,
                                          .dagger = term->dagger && is_twisted,
                                          .doublet = is_doublet}};
    return lf_launch_clover(&args, where);
}

lf_status lf_site_term_launch_doublet(const lf_site_term *term, const lf_field *out, const lf_field *in,
                                      lf_launch_site where)
{
    if (out->params.span != 2 || in->params.span != 2 || out->params.count != in->params.count)
        return LF_REFUSE(out->owned.context,
                         "the fields of a doublet have one count, and a span of 2 for its flavours");
    for (int i = 0; i < out->params.count; i += 2) {
        const lf_field to[] = {lf_field_member(out, i), lf_field_member(out, i + 1)},
                       from[] = {lf_field_member(in, i), lf_field_member(in, i + 1)};
        LF_TRY(lf_site_term_launch(term, (lf_flavours){to, to + 1}, (lf_flavours){from, from + 1}, where));
    }
    return LF_OK;
}

lf_status lf_site_term_check_inverse(lf_context *context, double twist, double split)
{
    if (fabs(1 + twist * twist - split * split) < 1e-14 * split * split)
        return LF_FAIL(&context->error, LF_ERR_NUMERIC, "a twist of %g and a split of %g have no inverse",
                       twist, split);
    return LF_OK;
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
    if (!term->clover && term->inverse)
        LF_TRY(lf_site_term_check_inverse(context, term->twist, term->split));
    lf_ranks_note(&context->ranks, LF_NUMBERS(term->twist, term->split, term->inverse, term->dagger));
    return LF_OK;
}

lf_status lf_site_term_apply(lf_field *out, const lf_site_term *term, const lf_field *in)
{
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_SPINOR, __func__));
    lf_site_term complete;
    LF_STEP(import_term(out->owned.context, &complete, term));
    if (complete.split != 0)
        return lf_leave(&frame, LF_REFUSE(out->owned.context, "the split is %g, but one flavour has none",
                                          complete.split));
    return lf_leave(&frame, lf_site_term_launch(&complete, (lf_flavours){out, NULL}, (lf_flavours){in, NULL},
                                                lf_on(out->params.parity)));
}

lf_status lf_site_term_apply_doublet(lf_field *const out[2], const lf_site_term *term, lf_field *const in[2])
{
    LF_NEED_HANDLE(out);
    lf_frame frame = lf_enter(lf_field_context(*out), __func__);
    LF_STEP(lf_field_expect(*out, LF_SPINOR, __func__));
    lf_context *context = out[0]->owned.context;
    LF_STEP(LF_NOT_NULL(context, out[1]));
    LF_STEP(LF_NOT_NULL(context, in));
    LF_STEP(LF_NOT_NULL(context, in[1]));
    lf_site_term complete;
    LF_STEP(import_term(context, &complete, term));
    /* The inverse of such a term is A^-1, which the doublet's kernel would take for A^-2. */
    if (complete.clover && complete.twist == 0 && complete.split == 0) {
        if (lf_fields_overlap(out[0], out[0]->params.parity, out[1], out[1]->params.parity))
            return lf_leave(&frame,
                            LF_REFUSE(context, "the two flavours of the result must be different fields"));
        if (lf_fields_overlap(out[0], out[0]->params.parity, in[1], in[1]->params.parity))
            return lf_leave(
                &frame, LF_REFUSE(context, "without a twist or a split, the flavours cannot change places"));
        LF_STEP(lf_site_term_apply(out[0], &complete, in[0]));
        return lf_leave(&frame, lf_site_term_apply(out[1], &complete, in[1]));
    }
    return lf_leave(&frame, lf_site_term_launch(&complete, (lf_flavours){out[0], out[1]},
                                                (lf_flavours){in[0], in[1]}, lf_on(out[0]->params.parity)));
}
