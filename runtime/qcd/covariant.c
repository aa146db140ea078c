/* Covariant shifts, and what is made of them. */
#include "runtime/core/kernel.h"

#include <latforge/covariant.h>
#include <math.h>

lf_status lf_spinor_shift(lf_field *out, const lf_field *links, int mu, lf_shift_way way, bool periodic_time,
                          const lf_field *in)
{
    LF_COLLECTIVE(lf_field_context(out), lf_spinor_shift(out, links, mu, way, periodic_time, in));
    LF_TRY(lf_field_expect(out, LF_SPINOR, __func__));
    if ((unsigned)way > LF_BOTH_WAYS)
        return LF_REFUSE(out->owned.context, "the way of a shift is %d, which is no lf_shift_way", way);
    lf_job_note(out->owned.context, LF_NUMBERS(mu, way, periodic_time));
    const double ahead = way == LF_BOTH_WAYS ? 0.5 : way == LF_FORWARD;
    const lf_arg args[] = {lf_arg_field("out", out),
                           lf_arg_field("in", in),
                           lf_arg_field("links", links),
                           lf_arg_integer("mu", mu),
                           lf_arg_real("ahead", ahead),
                           lf_arg_real("behind", 1 - ahead),
                           lf_arg_integer("antiperiodic", !periodic_time),
                           lf_arg_end()};
    return lf_kernel_run_sets("shift", NULL, args);
}

/* out = a in + k N in */
static lf_status add_neighbours(const lf_field *out, const lf_field *links, bool is_spatial, double a,
                                double k, bool periodic_time, const lf_field *in)
{
    const lf_arg args[] = {lf_arg_field("out", out),
                           lf_arg_field("in", in),
                           lf_arg_field("x", in),
                           lf_arg_field("links", links),
                           lf_arg_real("a", a),
                           lf_arg_real("k", k),
                           lf_arg_integer("antiperiodic", !periodic_time),
                           lf_arg_end()};
    return lf_kernel_run_sets("laplace", is_spatial ? "spatial" : NULL, args);
}

lf_status lf_spinor_laplace(lf_field *out, const lf_field *links, int axes, double kappa, bool periodic_time,
                            const lf_field *in)
{
    LF_COLLECTIVE(lf_field_context(out), lf_spinor_laplace(out, links, axes, kappa, periodic_time, in));
    LF_TRY(lf_field_expect(out, LF_SPINOR, __func__));
    if ((axes != 3 && axes != 4) || !isfinite(kappa))
        return LF_REFUSE(out->owned.context,
                         "the Laplacian has %d axes and kappa %g; it needs 3 or 4, and a finite kappa", axes,
                         kappa);
    lf_job_note(out->owned.context, LF_NUMBERS(axes, kappa, periodic_time));
    return add_neighbours(out, links, axes == 3, 1, -kappa, periodic_time, in);
}

static lf_status smear(lf_field *field, lf_field *spare, const lf_field *links, double alpha, int steps)
{
    lf_field *ends[2] = {field, spare};
    for (int step = 0; step < steps; step++)
        LF_TRY(add_neighbours(ends[1 - step % 2], links, true, 1 / (1 + 6 * alpha), alpha / (1 + 6 * alpha),
                              true, ends[step % 2]));
    return steps % 2 ? lf_field_copy(field, spare) : LF_OK;
}

lf_status lf_spinor_wuppertal(lf_field *field, const lf_field *links, double alpha, int steps)
{
    LF_COLLECTIVE(lf_field_context(field), lf_spinor_wuppertal(field, links, alpha, steps));
    LF_TRY(lf_field_expect(field, LF_SPINOR, __func__));
    lf_context *context = field->owned.context;
    LF_NEED(context, links);
    if (!(alpha >= 0 && alpha < 1e30) || steps < 0)
        return LF_REFUSE(context,
                         "Wuppertal smearing has alpha %g and %d steps; allowed: alpha from 0 to 1e30, and "
                         "no negative steps",
                         alpha, steps);
    if (field->params.parity != LF_BOTH)
        return LF_REFUSE(context, "Wuppertal smearing needs a field on both parities");
    LF_TRY(lf_lattice_expect_plain(field->lattice, __func__));
    LF_TRY(lf_job_meet(
        context, lf_subject_of("the parameters of smearing", LF_NUMBERS(alpha, steps, field->params.count)),
        NULL));
    lf_field *spare;
    LF_TRY(lf_field_create_like(field, field->params.precision, LF_BOTH, &spare));
    lf_status status = LF_OK;
    for (int i = 0; !status && i < field->params.count; i++) {
        lf_field member = lf_field_member(field, i);
        status = smear(&member, spare, links, alpha, steps);
    }
    lf_field_destroy(spare);
    return status;
}
