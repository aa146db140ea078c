#include "qcd/hmc/momenta.h"

#include "launchers.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"

#include <latforge/blas.h>
#include <math.h>

lf_status lf_momenta_expect(const lf_field *momenta, const lf_field *links, const char *caller)
{
    LF_TRY(lf_field_expect(links, LF_LINKS, caller));
    lf_context *context = links->owned.context;
    if (!momenta)
        return LF_REFUSE(context, "%s: momenta is NULL", caller);
    if (momenta->params.kind != LF_ALGEBRA || momenta->lattice != links->lattice ||
        momenta->params.nc != links->params.nc)
        return LF_REFUSE(context,
                         "%s needs momenta of the kind LF_ALGEBRA, with the lattice and the nc of the links",
                         caller);
    return lf_lattice_expect_plain(links->lattice, caller);
}

lf_status lf_links_expect_special(const lf_field *links, const char *caller)
{
    const lf_precision own = links->params.precision;
    bool are_special;
    LF_TRY(lf_links_are_special(links, own > LF_HALF ? own : LF_HALF, &are_special));
    if (!are_special)
        return LF_FAIL(
            &links->owned.context->error, LF_ERR_NUMERIC,
            "%s needs periodic links in SU(%d), and some are further from it than rounding explains", caller,
            links->params.nc);
    return LF_OK;
}

lf_status lf_borrow_momenta(const lf_field *links, lf_field **momenta)
{
    return lf_borrow_kind(links, LF_ALGEBRA, momenta);
}

lf_status lf_momenta_draw(lf_field *momenta, uint64_t seed)
{
    lf_frame frame = lf_enter(lf_field_context(momenta), __func__);
    LF_STEP(lf_field_expect(momenta, LF_ALGEBRA, __func__));
    const lf_momenta_draw_args args = {.h = momenta, .seed = (int64_t)seed};
    return lf_leave(&frame, lf_launch_momenta_draw(&args, lf_on(LF_BOTH)));
}

lf_status lf_momenta_kinetic_energy(const lf_field *momenta, double *energy)
{
    lf_frame frame = lf_enter(lf_field_context(momenta), __func__);
    LF_STEP(lf_field_expect(momenta, LF_ALGEBRA, __func__));
    LF_STEP(LF_NOT_NULL(momenta->owned.context, energy));
    LF_STEP(lf_blas_norm2(momenta, energy));
    *energy /= 2;
    return lf_leave(&frame, LF_OK);
}

lf_status lf_links_update(lf_field *links, const lf_field *momenta, double step)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_momenta_expect(momenta, links, __func__));
    if (!isfinite(step))
        return lf_leave(&frame, LF_REFUSE(links->owned.context, "step is %g; it must be finite", step));
    const lf_link_update_args args = {.u = links, .h = momenta, .step = step};
    return lf_leave(&frame, lf_launch_link_update(&args, lf_on(LF_BOTH)));
}
