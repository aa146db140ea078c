/* The guard of a user's kernel on links that fixed point would clip, or compression garble. */
#include "guard.h"
#include "storage/link.h"

LF_INLINE void lf_guard_link(const lf_geometry *g, lf_view view, lf_site x, int mu, lf_link link, int slot,
                             lf_real tolerance, int precision, int reconstruct, int layout)
{
    const lf_link u = lf_link_scale(1 / (lf_real)view.scale, link);
    const lf_real largest = lf_abs(lf_link_weight(g, view, x, mu, layout)) * lf_link_largest(u);
    if (lf_is_fixed(precision) && !reconstruct && !(largest <= 1 + tolerance))
        lf_complain(g, slot, LF_BEYOND_SCALE);
#if LF_NC == 3
    if (reconstruct) {
        lf_value code[13];
        lf_compress(code, u, reconstruct);
        if (!(lf_link_largest(lf_link_axpy(-1, lf_expand(code, reconstruct, 1), u)) <= tolerance) ||
            !(lf_link_largest(u) <= 1 + tolerance))
            lf_complain(g, slot, LF_NOT_COMPRESSIBLE);
    }
#endif
}
