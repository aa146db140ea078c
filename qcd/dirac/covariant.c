/* Covariant shifts, and what is made of them. */
#include "launchers.h"
#include "qcd/solver/linop.h"
#include "runtime/core/frame.h"
#include "runtime/field/layout.h"
#include "runtime/kernel/kernel.h"

#include <latforge/covariant.h>
#include <math.h>

lf_status lf_spinor_shift(lf_field *out, const lf_field *links, int mu, lf_shift_way way, bool periodic_time,
                          const lf_field *in)
{
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_SPINOR, __func__));
    if ((unsigned)way > LF_BOTH_WAYS)
        return lf_leave(
            &frame, LF_REFUSE(out->owned.context, "the way of a shift is %d, which is no lf_shift_way", way));
    lf_ranks_note(&out->owned.context->ranks, LF_NUMBERS(mu, way, periodic_time));
    const double ahead = way == LF_BOTH_WAYS ? 0.5 : way == LF_FORWARD;
    const lf_shift_args args = {.out = out,
                                .in = in,
                                .links = links,
                                .mu = mu,
                                .ahead = ahead,
                                .behind = 1 - ahead,
                                .antiperiodic = !periodic_time};
    return lf_leave(&frame, lf_launch_shift(&args, lf_on(out->params.parity)));
}

/* out = a in + k N in */
static lf_status add_neighbours(const lf_field *out, const lf_field *links, bool is_spatial, double a,
                                double k, bool periodic_time, const lf_field *in)
{
    const lf_laplace_args args = {.out = out,
                                  .in = in,
                                  .x = in,
                                  .links = links,
                                  .a = a,
                                  .k = k,
                                  .antiperiodic = !periodic_time,
                                  .with.spatial = is_spatial};
    return lf_launch_laplace(&args, lf_on(out->params.parity));
}

lf_status lf_spinor_laplace(lf_field *out, const lf_field *links, int axes, double kappa, bool periodic_time,
                            const lf_field *in)
{
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_SPINOR, __func__));
    if ((axes != 3 && axes != 4) || !isfinite(kappa))
        return lf_leave(
            &frame, LF_REFUSE(out->owned.context,
                              "the Laplacian has %d axes and kappa %g; it needs 3 or 4, and a finite kappa",
                              axes, kappa));
    lf_ranks_note(&out->owned.context->ranks, LF_NUMBERS(axes, kappa, periodic_time));
    return lf_leave(&frame, add_neighbours(out, links, axes == 3, 1, -kappa, periodic_time, in));
}

static lf_status apply_laplace(const lf_linop *A, lf_product product)
{
    return add_neighbours(product.out[0], A->data, true, 6, -1, true, product.in[0]);
}

lf_status lf_linop_laplace(const lf_field *links, lf_linop **A)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    LF_STEP(LF_NOT_NULL(links->owned.context, A));
    *A = NULL;
    LF_STEP(lf_lattice_expect_plain(links->lattice, __func__));
    const lf_linop described = {.lattice = links->lattice,
                                .nc = links->params.nc,
                                .ns = 1,
                                .parity = LF_BOTH,
                                .data = (void *)links,
                                .apply = apply_laplace,
                                .is_positive = true,
                                .needs_host = true,
                                .keeps_slices_apart = true};
    return lf_leave(&frame, lf_linop_keep(&described, A));
}

static lf_status smear_once(const lf_field *out, const lf_field *links, bool is_two_link, double alpha,
                            const lf_field *in)
{
    const double a = 1 / (1 + 6 * alpha), k = alpha / (1 + 6 * alpha);
    if (!is_two_link)
        return add_neighbours(out, links, true, a, k, true, in);
    const lf_two_link_laplace_args args = {.out = out, .in = in, .links = links, .a = a, .k = k};
    return lf_launch_two_link_laplace(&args, lf_on(LF_BOTH));
}

static lf_status smear(lf_field *field, const lf_field *links, bool is_two_link, double alpha, int steps,
                       const char *caller)
{
    LF_TRY(lf_field_expect(field, LF_SPINOR, caller));
    lf_context *context = field->owned.context;
    if (!links)
        return LF_REFUSE(context, "%s: links is NULL", caller);
    /* Either way the neighbours have a positive weight. */
    if (!((alpha >= 0 || 1 + 6 * alpha < 0) && fabs(alpha) < 1e30) || steps < 0)
        return LF_REFUSE(context,
                         "Wuppertal smearing has alpha %g and %d steps; allowed: alpha from 0 to 1e30 or "
                         "from -1e30 to below -1/6, and "
                         "no negative steps",
                         alpha, steps);
    if (field->params.parity != LF_BOTH)
        return LF_REFUSE(context, "Wuppertal smearing needs a field on both parities");
    LF_TRY(lf_lattice_expect_plain(field->lattice, caller));
    LF_TRY(lf_ranks_agree(
        &context->ranks,
        lf_agreement_on("the parameters of smearing", LF_NUMBERS(alpha, steps, field->params.count)), NULL));
    lf_field *spare;
    const lf_field first = lf_field_member(field, 0);
    LF_TRY(lf_borrow_like(&first, field->params.precision, LF_BOTH, &spare));
    for (int i = 0; i < field->params.count; i++) {
        lf_field member = lf_field_member(field, i), *ends[2] = {&member, spare};
        for (int step = 0; step < steps; step++)
            LF_TRY(smear_once(ends[1 - step % 2], links, is_two_link, alpha, ends[step % 2]));
        if (steps % 2)
            LF_TRY(lf_field_copy(&member, spare));
    }
    return LF_OK;
}

lf_status lf_spinor_wuppertal(lf_field *field, const lf_field *links, double alpha, int steps)
{
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    return lf_leave(&frame, smear(field, links, false, alpha, steps, __func__));
}

lf_status lf_spinor_wuppertal_two_link(lf_field *field, const lf_field *links, double alpha, int steps)
{
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    return lf_leave(&frame, smear(field, links, true, alpha, steps, __func__));
}
