/* A link as its field's scale times a matrix that costs less to load. A kernel that is short of instructions
 * applies the scale to a vector instead, or together with other factors. */
#include "storage/link.h"

LF_INLINE lf_view lf_unscaled(lf_view view, int precision, int reconstruct)
{
    view.scale = reconstruct ? 1 : lf_full_scale(precision);
    return view;
}

LF_INLINE lf_real lf_link_unit(lf_view view, int precision, int reconstruct)
{
    return reconstruct              ? (lf_real)view.scale
           : lf_is_fixed(precision) ? (lf_real)view.scale * (1 / lf_full_scale(precision))
                                    : 1;
}
