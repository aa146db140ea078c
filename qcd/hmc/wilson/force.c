/* If x and y are continued to the odd sites by x_o = kappa A_o^-1 Hop x_e and y_o = kappa A_o^-1 Hop^+ y_e,
 * then y^+ dM x on the even sites is y^+ (dA - kappa dHop) x on all sites. */
#include "qcd/hmc/wilson/force.h"

#include "launchers.h"
#include "runtime/core/frame.h"

#include <latforge/clover.h>

static lf_status continue_to_odd(const lf_wilson *op, lf_field *v)
{
    const lf_field *even = v;
    const lf_product product = {LF_DOUBLE, 1, &v, &even, .parity = LF_ODD};
    LF_TRY(lf_wilson_launch(op, (lf_wilson_step){.shape = LF_B_UNDER_HOP}, product));
    return lf_launch_scale(&(lf_scale_args){.x = v, .a = op->params.kappa}, lf_on(LF_ODD));
}

/* The operator's own links carry the twist of the boundaries. */
static lf_status set_hop_force(const lf_wilson *op, const lf_field *x, const lf_field *y, lf_field *force)
{
    const lf_wilson_force_args args = {.force = force,
                                       .x = x,
                                       .y = y,
                                       .links = op->fields[LF_DOUBLE].links,
                                       .k = 2 * op->params.kappa,
                                       .spatial = 1 / op->params.anisotropy,
                                       .antiperiodic = !op->params.periodic_time};
    return lf_launch_wilson_force(&args, lf_on(LF_BOTH));
}

/* F = (Q - Q^+) / 8, so Re Tr(I dF) = Re Tr(I dQ) / 4 for an anti-Hermitian I. */
static lf_status add_clover_force(const lf_wilson *op, const lf_field *links, const lf_field *x,
                                  const lf_field *y, bool has_determinant, lf_field *force)
{
    enum { XY, XZ, XT, YZ, YT, ZT, PLANES };
    lf_field *at[PLANES];
    lf_frame frame = lf_enter_locally(op->owned.context);
    for (int plane = 0; plane < PLANES; plane++)
        LF_STEP(lf_borrow_kind(links, LF_MATRICES, &at[plane]));
    const lf_clover_insertions_args insertions = {.xy = at[XY],
                                                  .xz = at[XZ],
                                                  .xt = at[XT],
                                                  .yz = at[YZ],
                                                  .yt = at[YT],
                                                  .zt = at[ZT],
                                                  .x = x,
                                                  .y = y,
                                                  .inverse = op->fields[LF_DOUBLE].inverse,
                                                  .determinant = has_determinant};
    LF_STEP(lf_launch_clover_insertions(&insertions, lf_on(LF_BOTH)));
    const lf_insertion_force_args leaves = {.force = force,
                                            .u = links,
                                            .xy = at[XY],
                                            .xz = at[XZ],
                                            .xt = at[XT],
                                            .yz = at[YZ],
                                            .yt = at[YT],
                                            .zt = at[ZT],
                                            .weight = -2 * op->params.kappa * op->params.csw / 4};
    return lf_leave(&frame, lf_launch_insertion_force(&leaves, lf_on(LF_BOTH)));
}

lf_status lf_wilson_operator_force(const lf_wilson *op, const lf_field *links, lf_field *x, lf_field *z,
                                   bool has_determinant, lf_field *force)
{
    lf_field *y = z;
    LF_TRY(continue_to_odd(op, x));
    LF_TRY(continue_to_odd(op, z));
    LF_TRY(lf_spinor_gamma(y, 5, z));
    LF_TRY(set_hop_force(op, x, y, force));
    return lf_wilson_clover(op) ? add_clover_force(op, links, x, y, has_determinant, force) : LF_OK;
}

lf_status lf_wilson_determinant_action(const lf_wilson *op, double *action)
{
    double sum = 0;
    if (lf_wilson_clover(op))
        LF_TRY(lf_launch_clover_determinant(
            &(lf_clover_determinant_args){.clover = lf_wilson_clover(op), .log = &sum}, lf_on(LF_ODD)));
    *action = -2 * sum;
    return LF_OK;
}
