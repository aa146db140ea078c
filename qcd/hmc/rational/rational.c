/* The public face of rational approximations. */
#include "qcd/hmc/rational/remez.h"
#include "runtime/core/frame.h"

#include <math.h>

static lf_status check_powers(lf_context *context, const lf_powers *f)
{
    double sum = 0;
    for (int k = 0; k < f->count; k++) {
        if (!(f->shifts[k] > (k ? f->shifts[k - 1] : 0) && isfinite(f->shifts[k])))
            return LF_REFUSE(context, "shift %d is %g; the shifts must be positive and rising", k,
                             f->shifts[k]);
        sum += f->powers[k];
        if (!(f->powers[k] != 0 && fabs(sum) < 1 && copysign(1, f->powers[0]) * sum > -1e-14))
            return LF_REFUSE(context,
                             "power %d is %g, which brings their sum to %g; no power may be zero, and the "
                             "sum must keep its sign and stay below 1 in size",
                             k, f->powers[k], sum);
    }
    return LF_OK;
}

static lf_status approximate(lf_context *context, const lf_powers *f, double top, double error,
                             lf_rational *r)
{
    LF_TRY(check_powers(context, f));
    if (!(top > 0 && isfinite(top)))
        return LF_REFUSE(context, "the top of the range is %g; it must be positive", top);
    if (!(error >= 1e-15 && error < 1))
        return LF_REFUSE(context, "the approximation's error is %g; allowed: 1e-15 to below 1", error);
    lf_rational found;
    if (!lf_remez(f, top, error, &found))
        return LF_FAIL(&context->error, LF_ERR_NUMERIC,
                       "no approximation with up to %d poles, in double precision, has an error of %g "
                       "between the shift %g and %g; allow a larger error",
                       LF_MOST_POLES, error, f->shifts[0], top);
    *r = found;
    return LF_OK;
}

lf_status lf_rational_approximate(lf_context *context, const double *shifts, const double *powers, int count,
                                  double top, double error, lf_rational *r)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, shifts);
    LF_NEED(context, powers);
    LF_NEED(context, r);
    if (count < 1 || count > LF_MOST_POWERS)
        return LF_REFUSE(context, "there are %d powers; allowed: 1 to %d", count, LF_MOST_POWERS);
    lf_powers f = {.count = count};
    for (int k = 0; k < count; k++) {
        f.shifts[k] = shifts[k];
        f.powers[k] = powers[k];
    }
    lf_frame frame = lf_enter_locally(context);
    return lf_leave(&frame, approximate(context, &f, top, error, r));
}

double lf_rational_value(const lf_rational *r, double x)
{
    if (!r || r->count > LF_MOST_POLES)
        return NAN;
    /* The terms of a rising function nearly cancel. */
    long double sum = r->constant;
    for (int i = 0; i < r->count; i++)
        sum += r->residues[i] / ((long double)x + r->poles[i]);
    return (double)sum;
}
