#include "qcd/dirac/boundary.h"

#include "launchers.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"
#include "runtime/kernel/kernel.h"

#include <latforge/links.h>
#include <latforge/spinor.h>
#include <math.h>

lf_status lf_links_have_open_time(const lf_field *links, bool *is_open)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    LF_STEP(LF_NOT_NULL(links->owned.context, is_open));
    lf_link_survey survey;
    LF_STEP(lf_links_survey(links, 1, &survey));
    *is_open = survey.largest_across_time == 0 && survey.largest != 0;
    return lf_leave(&frame, LF_OK);
}

lf_status lf_links_twist(lf_field *links, const double theta[3], int hops)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    LF_STEP(LF_NOT_NULL(context, theta));
    lf_complex phases[3];
    for (int k = 0; k < 3; k++) {
        const double angle = M_PI * hops * theta[k] / links->lattice->shape.dims[k];
        if (!isfinite(angle))
            return lf_leave(
                &frame, LF_REFUSE(context, "theta is %g along %c; it must be finite", theta[k], "xyz"[k]));
        phases[k] = (lf_complex){cos(angle), sin(angle)};
    }
    LF_STEP(lf_ranks_agree(&context->ranks,
                           lf_agreement_on("theta", LF_NUMBERS(theta[0], theta[1], theta[2], hops)), NULL));
    if (!lf_boundary_is_twisted(theta))
        return lf_leave(&frame, LF_OK);
    return lf_leave(
        &frame, lf_launch_link_phase(&(lf_link_phase_args){.u = links, .phases = phases}, lf_on(LF_BOTH)));
}

lf_status lf_boundary_cut_links(lf_field *links)
{
    return lf_launch_open_boundary(&(lf_open_boundary_args){.u = links}, lf_on(LF_BOTH));
}

lf_status lf_boundary_cut_clover(lf_field *clover, double shift)
{
    return lf_launch_open_boundary(&(lf_open_boundary_args){.u = clover, .shift = shift, .with.clover = true},
                                   lf_on(LF_BOTH));
}

lf_status lf_boundary_cut_spinor(lf_field *spinor)
{
    const int last = spinor->lattice->shape.dims[3] - 1;
    LF_TRY(lf_spinor_zero_slices(spinor, 0, 0));
    return lf_spinor_zero_slices(spinor, last, last);
}

lf_status lf_boundary_check_sources(const lf_field *sources)
{
    lf_context *context = sources->owned.context;
    const int nt = sources->lattice->shape.dims[3];
    double *largest;
    LF_TRY(LF_BORROW(context, largest, (size_t)nt * (size_t)lf_field_vectors(sources)));
    LF_TRY(lf_launch_max(&(lf_max_args){.x = sources, .s = largest, .with.slices = true},
                         lf_on(LF_PARITY_DEFAULT)));
    for (int i = 0; i < lf_field_vectors(sources); i++, largest += nt)
        if (largest[0] != 0 || largest[nt - 1] != 0)
            return LF_REFUSE(
                context,
                "the source is not zero on time slice %d, where quark fields vanish at an open boundary; "
                "put it on the slices 1 to %d",
                largest[0] != 0 ? 0 : nt - 1, nt - 2);
    return LF_OK;
}
