/* The field strength, the clover term and its inverse. Each is made in double precision, and then copied to
 * the caller's format, which finds the scale of fixed point. */
#include "launchers.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"
#include "runtime/field/field.h"

#include <latforge/clover.h>
#include <math.h>

static lf_status measure_strength(const lf_field *out, const lf_field *links, int mu, int nu)
{
    const lf_field_strength_args args = {.out = out, .u = links, .mu = mu, .turn = (nu - mu + 4) % 4};
    return lf_launch_field_strength(&args, lf_on(LF_BOTH));
}

lf_status lf_links_field_strength(lf_field *strength, const lf_field *links, int mu, int nu)
{
    lf_frame frame = lf_enter(lf_field_context(strength), __func__);
    LF_STEP(lf_field_expect(strength, LF_MATRICES, __func__));
    if ((unsigned)mu > 3 || (unsigned)nu > 3 || mu == nu)
        return lf_leave(&frame, LF_REFUSE(strength->owned.context,
                                          "the axes are %d and %d; they must be two of 0 to 3", mu, nu));
    lf_ranks_note(&strength->owned.context->ranks, LF_NUMBERS(mu, nu));
    lf_field *exact;
    LF_STEP(lf_borrow_kind(strength, LF_MATRICES, &exact));
    LF_STEP(measure_strength(exact, links, mu, nu));
    return lf_leave(&frame, lf_field_copy(strength, exact));
}

lf_status lf_clover_build(lf_field *clover, const lf_field *links, double spatial, double temporal)
{
    lf_frame frame = lf_enter(lf_field_context(clover), __func__);
    LF_STEP(lf_field_expect(clover, LF_CLOVER, __func__));
    if (!isfinite(spatial + temporal))
        return lf_leave(&frame, LF_REFUSE(clover->owned.context,
                                          "the clover coefficients are %g and %g; they must be finite",
                                          spatial, temporal));
    lf_ranks_note(&clover->owned.context->ranks, LF_NUMBERS(spatial, temporal));
    lf_field *exact, *f[4][4];
    LF_STEP(lf_borrow_kind(clover, LF_CLOVER, &exact));
    for (int mu = 0; mu < 4; mu++)
        for (int nu = mu + 1; nu < 4; nu++) {
            LF_STEP(lf_borrow_kind(clover, LF_MATRICES, &f[mu][nu]));
            LF_STEP(measure_strength(f[mu][nu], links, mu, nu));
        }
    const lf_clover_build_args args = {.out = exact,
                                       .xy = f[0][1],
                                       .xz = f[0][2],
                                       .xt = f[0][3],
                                       .yz = f[1][2],
                                       .yt = f[1][3],
                                       .zt = f[2][3],
                                       .spatial = spatial,
                                       .temporal = temporal};
    LF_STEP(lf_launch_clover_build(&args, lf_on(LF_BOTH)));
    return lf_leave(&frame, lf_field_copy(clover, exact));
}

static lf_status invert(const lf_field *out, const lf_field *clover, double twist, double split)
{
    const bool squares = twist != 0 || split != 0;
    double singular = 0;
    const lf_clover_invert_args args = {.out = out,
                                        .in = clover,
                                        .shift = twist * twist - split * split,
                                        .singular = &singular,
                                        .with.square = squares};
    LF_TRY(lf_launch_clover_invert(&args, lf_on(LF_BOTH)));
    if (singular == 0)
        return LF_OK;
    int at[4];
    int64_t site = (int64_t)singular - 1;
    for (int mu = 0; mu < 4; site /= out->lattice->shape.dims[mu++])
        at[mu] = (int)(site % out->lattice->shape.dims[mu]);
    return LF_FAIL(&out->owned.context->error, LF_ERR_NUMERIC,
                   "the clover term is singular or not finite at site %d,%d,%d,%d", at[0], at[1], at[2],
                   at[3]);
}

/* Fixed point has one scale for the whole field, so a nearly singular block would take the digits of all. */
static lf_status check_range(const lf_field *exact, const lf_field *clover, double twist, double split)
{
    enum { WIDEST_RANGE = 64 };
    lf_link_survey of_inverse, of_term;
    lf_field as_links[] = {*exact, *clover};
    as_links[0].params.kind = as_links[1].params.kind = LF_LINKS;
    LF_TRY(lf_links_survey(&as_links[0], 1, &of_inverse));
    LF_TRY(lf_links_survey(&as_links[1], 1, &of_term));
    const bool squares = twist != 0 || split != 0;
    const double range =
        of_inverse.largest *
        (squares ? pow(of_term.largest, 2) + fabs(twist * twist - split * split) : of_term.largest);
    return range <= WIDEST_RANGE
               ? LF_OK
               : LF_FAIL(&exact->owned.context->error, LF_ERR_NUMERIC,
                         "the inverse spans a factor of %.3g, and fixed point holds %d; use single precision",
                         range, WIDEST_RANGE);
}

lf_status lf_clover_invert(lf_field *inverse, const lf_field *clover, double twist, double split)
{
    lf_frame frame = lf_enter(lf_field_context(inverse), __func__);
    LF_STEP(lf_field_expect(inverse, LF_CLOVER, __func__));
    lf_ranks_note(&inverse->owned.context->ranks, LF_NUMBERS(twist, split));
    lf_field *exact;
    LF_STEP(lf_borrow_kind(inverse, LF_CLOVER, &exact));
    LF_STEP(invert(exact, clover, twist, split));
    if (inverse->params.precision >= LF_HALF)
        LF_STEP(check_range(exact, clover, twist, split));
    return lf_leave(&frame, lf_field_copy(inverse, exact));
}
