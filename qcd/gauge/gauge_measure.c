#include "qcd/gauge/gauge_measure.h"

#include "launchers.h"
#include "qcd/gauge/fixing.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

lf_status lf_gauge_slices_borrow(const lf_lattice *lattice, lf_gauge_condition condition, lf_gauge_slices *s)
{
    if ((unsigned)condition > LF_COULOMB)
        return LF_REFUSE(lattice->context, "the gauge condition must be Landau or Coulomb");
    const bool is_coulomb = condition == LF_COULOMB;
    const int count = is_coulomb ? lattice->shape.dims[3] : 1;
    *s = (lf_gauge_slices){.is_coulomb = is_coulomb,
                           .axes = is_coulomb ? 3 : 4,
                           .count = count,
                           .sites = (double)lattice->volume / count};
    LF_TRY(LF_BORROW(lattice->context, s->functional, count));
    return LF_BORROW(lattice->context, s->theta, count);
}

void lf_gauge_slices_normalise(const lf_gauge_slices *s, int nc, lf_parity parity)
{
    for (int i = 0; i < s->count; i++) {
        s->functional[i] /= nc * s->axes * s->sites * lf_parity_count(parity);
        s->theta[i] /= nc * s->sites;
    }
}

lf_status lf_gauge_slices_measure(const lf_gauge_slices *s, const lf_field *links)
{
    const lf_gauge_gradient_args args = {
        .u = links, .trace = s->functional, .theta = s->theta, .with.coulomb = s->is_coulomb};
    LF_TRY(lf_launch_gauge_gradient(&args, lf_on(LF_BOTH)));
    lf_gauge_slices_normalise(s, links->params.nc, LF_BOTH);
    return LF_OK;
}

lf_gauge_quality lf_gauge_slices_total(const lf_gauge_slices *s)
{
    lf_gauge_quality total = {0};
    for (int i = 0; i < s->count; i++) {
        total.functional += s->functional[i] / s->count;
        total.theta += s->theta[i] / s->count;
        total.worst = total.worst >= s->theta[i] || total.worst != total.worst ? total.worst : s->theta[i];
    }
    return total;
}

lf_status lf_links_measure_gauge(const lf_field *links, lf_gauge_condition condition, double *functional,
                                 double *theta, double *theta_worst_slice)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_gauge_slices slices;
    LF_STEP(lf_gauge_slices_borrow(links->lattice, condition, &slices));
    LF_STEP(lf_gauge_slices_measure(&slices, links));
    const lf_gauge_quality total = lf_gauge_slices_total(&slices);
    if (functional)
        *functional = total.functional;
    if (theta)
        *theta = total.theta;
    if (theta_worst_slice)
        *theta_worst_slice = total.worst;
    return lf_leave(&frame, LF_OK);
}
