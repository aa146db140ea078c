/* Applying a gauge transformation. */
#include "runtime/core/kernel.h"

#include <latforge/gaugefix.h>

lf_status lf_links_transform(lf_field *out, const lf_field *g, const lf_field *in)
{
    LF_COLLECTIVE(lf_field_context(out), lf_links_transform(out, g, in));
    LF_TRY(lf_field_expect(out, LF_LINKS, __func__));
    lf_context *context = out->owned.context;
    LF_NEED(context, g);
    LF_NEED(context, in);
    /* Only then are the results sure to fit the format. */
    if (out->params.reconstruct &&
        (out->params.reconstruct != in->params.reconstruct || out->params.scale != in->params.scale))
        return LF_REFUSE(context, "compressed links can receive only links of the same reconstruct and "
                                  "scale; transform first, then copy");
    const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_field("g", g),
                           lf_arg_end()};
    lf_field_inherit_origin(out, in);
    return lf_kernel_run("transform_links", NULL, LF_BOTH, args);
}

lf_status lf_spinor_transform(lf_field *out, const lf_field *g, const lf_field *in, bool inverse)
{
    LF_COLLECTIVE(lf_field_context(out), lf_spinor_transform(out, g, in, inverse));
    LF_TRY(lf_field_expect(out, LF_SPINOR, __func__));
    const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_field("g", g),
                           lf_arg_end()};
    return lf_kernel_run_sets("transform_spinor", inverse ? "dagger" : NULL, args);
}
