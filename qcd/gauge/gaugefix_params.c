#include "qcd/gauge/gaugefix_params.h"

#include "qcd/gauge/fixing.h"
#include "runtime/core/params.h"

#include <inttypes.h>
#include <math.h>

static lf_status check_fields(const lf_field *links, const lf_field *g, const lf_gaugefix_params *p)
{
    lf_context *context = links->owned.context;
    const int nc = links->params.nc;
    if (nc < 2 || links->params.precision > LF_SINGLE || lf_field_is_remote(links))
        return LF_REFUSE(
            context,
            "gauge fixing needs links of nc 2 or more, in double or single precision, on the device");
    if (g && (g->params.kind != LF_MATRICES || g->params.nc != nc || g->params.precision > LF_SINGLE ||
              g->params.reconstruct % 2 || g->lattice != links->lattice || lf_field_is_remote(g)))
        return LF_REFUSE(context,
                         "the transformation must be matrices of nc %d on the links' lattice and device, in "
                         "double or single precision, and whole or of 12 or 8 reals",
                         nc);
    if (p->has_guess && !g)
        return LF_REFUSE(context, "has_guess needs a transformation");
    if (p->reconstruct && (nc != 3 || (p->reconstruct != 18 && p->reconstruct != 12 && p->reconstruct != 8)))
        return LF_REFUSE(context, "reconstruct is %d; allowed: 18, 12 or 8, for nc 3 only", p->reconstruct);
    return LF_OK;
}

/* The best boost for a free field, whose slowest mode spans the longest axis. */
static double usual_boost(const lf_lattice *lattice, lf_gauge_condition condition)
{
    int longest = 4;
    for (int mu = 0; mu < (condition == LF_COULOMB ? 3 : 4); mu++)
        longest = lattice->shape.dims[mu] > longest ? lattice->shape.dims[mu] : longest;
    return 2 / (1 + M_PI / longest);
}

static lf_status complete_method(lf_gaugefix_params *p, const lf_lattice *lattice)
{
    lf_context *context = lattice->context;
    if ((unsigned)p->method > LF_FOURIER || (unsigned)p->form > LF_HIT_ATOMIC_8 ||
        (unsigned)p->first_parity > LF_ODD)
        return LF_REFUSE(context, "the method, the form or the first parity is no value that it can take");
    if (p->boost != 0 && !(p->boost >= 1 && p->boost < 2))
        return LF_REFUSE(context, "the boost is %g; it must be at least 1 and below 2", p->boost);
    const bool is_for_overrelaxation = p->boost != 0 || p->form || p->first_parity;
    if (!p->method)
        p->method = is_for_overrelaxation || p->counts_sweeps ? LF_OVERRELAX : LF_FOURIER;
    if (p->method == LF_FOURIER && is_for_overrelaxation)
        lf_context_warn(context, "the Fourier method has no use for a boost, a form or a first parity");
    p->form = p->method == LF_FOURIER ? LF_HIT_DEFERRED : p->form;
    p->boost = p->method == LF_FOURIER ? 0 : p->boost != 0 ? p->boost : usual_boost(lattice, p->condition);
    p->first_parity = p->first_parity ? p->first_parity : LF_ODD;
    return LF_OK;
}

static lf_status complete_stops(lf_gaugefix_params *p, const lf_field *links)
{
    lf_context *context = links->owned.context;
    if (!(p->theta >= 0 && p->functional_change >= 0 && isfinite(p->theta + p->functional_change)))
        return LF_REFUSE(
            context, "the tolerances are %g for theta and %g for the functional; each must be positive, or 0",
            p->theta, p->functional_change);
    if (p->max_sweeps < 0)
        return LF_REFUSE(context, "the number of sweeps is %" PRId64 "; it cannot be negative",
                         p->max_sweeps);
    if (p->counts_sweeps) {
        p->theta = p->functional_change = 0;
        return LF_OK;
    }
    if (p->theta == 0 && p->functional_change == 0)
        p->theta = links->params.precision == LF_DOUBLE ? 1e-14 : 1e-10;
    p->max_sweeps = p->max_sweeps ? p->max_sweeps : 100000;
    return LF_OK;
}

lf_status lf_gaugefix_params_complete(lf_gaugefix_params *p, const lf_gaugefix_params *given,
                                      const lf_field *links, const lf_field *transform)
{
    lf_context *context = links->owned.context;
    LF_TRY(lf_params_import(context, p, sizeof *p, given, "lf_gaugefix_params"));
    LF_TRY(check_fields(links, transform, p));
    LF_TRY(complete_method(p, links->lattice));
    LF_TRY(complete_stops(p, links));
    const double choices[] = {
        p->condition,          p->method,        p->theta,  p->functional_change, p->change_of_mean,
        (double)p->max_sweeps, p->counts_sweeps, p->boost,  p->first_parity,      p->form,
        p->reconstruct,        p->has_guess,     !transform};
    return lf_ranks_agree(&context->ranks,
                          lf_agreement_on("the parameters of gauge fixing", choices, sizeof choices), NULL);
}
