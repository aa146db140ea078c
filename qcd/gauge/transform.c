/* Applying a gauge transformation. */
#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/kernel/kernel.h"

#include <latforge/gaugefix.h>

lf_status lf_links_transform(lf_field *out, const lf_field *g, const lf_field *in)
{
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_LINKS, __func__));
    lf_context *context = out->owned.context;
    LF_STEP(LF_NOT_NULL(context, g));
    LF_STEP(LF_NOT_NULL(context, in));
    /* Only then are the results sure to fit the format. */
    if (out->params.reconstruct &&
        (out->params.reconstruct != in->params.reconstruct || out->params.scale != in->params.scale))
        return lf_leave(
            &frame, LF_REFUSE(context, "compressed links can receive only links of the same reconstruct and "
                                       "scale; transform first, then copy"));
    const lf_transform_links_args args = {.out = out, .in = in, .g = g};
    lf_field_inherit_origin(out, in);
    return lf_leave(&frame, lf_launch_transform_links(&args, lf_on(LF_BOTH)));
}

lf_status lf_spinor_transform(lf_field *out, const lf_field *g, const lf_field *in, bool inverse)
{
    lf_frame frame = lf_enter(lf_field_context(out), __func__);
    LF_STEP(lf_field_expect(out, LF_SPINOR, __func__));
    const lf_transform_spinor_args args = {.out = out, .in = in, .g = g, .with.dagger = inverse};
    return lf_leave(&frame, lf_launch_transform_spinor(&args, lf_on(out->params.parity)));
}
