/* The field strength, the clover term and its inverse. Each is made in double precision, and then copied to
 * the caller's format, which finds the scale of fixed point. */
#include "runtime/core/field.h"

#include <latforge/clover.h>
#include <math.h>

static lf_status create_exact(const lf_field *model, lf_field_kind kind, lf_field **field)
{
    const lf_field_params params = {
        .size = sizeof params, .kind = kind, .nc = model->params.nc, .contents = LF_UNINITIALISED};
    return lf_field_create(model->lattice, &params, field);
}

static lf_status hand_over(lf_status status, lf_field *to, lf_field *exact)
{
    status = status ? status : lf_field_copy(to, exact);
    lf_field_destroy(exact);
    return status;
}

static lf_status measure_strength(const lf_field *out, const lf_field *links, int mu, int nu)
{
    const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("u", links), lf_arg_integer("mu", mu),
                           lf_arg_integer("turn", (nu - mu + 4) % 4), lf_arg_end()};
    return lf_kernel_run("field_strength", NULL, LF_BOTH, args);
}

lf_status lf_links_field_strength(lf_field *strength, const lf_field *links, int mu, int nu)
{
    LF_COLLECTIVE(lf_field_context(strength), lf_links_field_strength(strength, links, mu, nu));
    LF_TRY(lf_field_expect(strength, LF_MATRICES, __func__));
    if ((unsigned)mu > 3 || (unsigned)nu > 3 || mu == nu)
        return LF_REFUSE(strength->owned.context, "the axes are %d and %d; they must be two of 0 to 3", mu,
                         nu);
    lf_job_note(strength->owned.context, LF_NUMBERS(mu, nu));
    lf_field *exact;
    LF_TRY(create_exact(strength, LF_MATRICES, &exact));
    return hand_over(measure_strength(exact, links, mu, nu), strength, exact);
}

static lf_status build(const lf_field *clover, const lf_field *links, double spatial, double temporal,
                       lf_field *strengths[6])
{
    static const char *const names[] = {"xy", "xz", "xt", "yz", "yt", "zt"};
    lf_arg args[10] = {[6] = lf_arg_field("out", clover),
                       lf_arg_real("spatial", spatial),
                       lf_arg_real("temporal", temporal)};
    for (int mu = 0, plane = 0; mu < 4; mu++)
        for (int nu = mu + 1; nu < 4; nu++, plane++) {
            LF_TRY(create_exact(clover, LF_MATRICES, &strengths[plane]));
            LF_TRY(measure_strength(strengths[plane], links, mu, nu));
            args[plane] = lf_arg_field(names[plane], strengths[plane]);
        }
    return lf_kernel_run("clover_build", NULL, LF_BOTH, args);
}

lf_status lf_clover_build(lf_field *clover, const lf_field *links, double spatial, double temporal)
{
    LF_COLLECTIVE(lf_field_context(clover), lf_clover_build(clover, links, spatial, temporal));
    LF_TRY(lf_field_expect(clover, LF_CLOVER, __func__));
    if (!isfinite(spatial + temporal))
        return LF_REFUSE(clover->owned.context, "the clover coefficients are %g and %g; they must be finite",
                         spatial, temporal);
    lf_job_note(clover->owned.context, LF_NUMBERS(spatial, temporal));
    lf_field *exact, *strengths[6] = {0};
    LF_TRY(create_exact(clover, LF_CLOVER, &exact));
    const lf_status status = build(exact, links, spatial, temporal, strengths);
    for (int plane = 0; plane < 6; plane++)
        lf_field_destroy(strengths[plane]);
    return hand_over(status, clover, exact);
}

static lf_status invert(const lf_field *out, const lf_field *clover, double twist, double split)
{
    const bool squares = twist != 0 || split != 0;
    double singular = 0;
    const lf_arg args[] = {
        lf_arg_field("out", out), lf_arg_field("in", clover), lf_arg_result("singular", &singular),
        squares ? lf_arg_real("shift", twist * twist - split * split) : lf_arg_end(), lf_arg_end()};
    LF_TRY(lf_kernel_run("clover_invert", squares ? "square" : NULL, LF_BOTH, args));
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
    LF_COLLECTIVE(lf_field_context(inverse), lf_clover_invert(inverse, clover, twist, split));
    LF_TRY(lf_field_expect(inverse, LF_CLOVER, __func__));
    lf_job_note(inverse->owned.context, LF_NUMBERS(twist, split));
    lf_field *exact;
    LF_TRY(create_exact(inverse, LF_CLOVER, &exact));
    lf_status status = invert(exact, clover, twist, split);
    if (!status && inverse->params.precision >= LF_HALF)
        status = check_range(exact, clover, twist, split);
    return hand_over(status, inverse, exact);
}
