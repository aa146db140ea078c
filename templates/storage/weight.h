/* In memory a link may carry a weight: staggered phases, the sign of the time boundary, an anisotropy.
 * Loading removes it and storing applies it, so kernels and compression only ever meet bare links. */
#include "storage/record.h"

LF_INLINE lf_real lf_link_weight(const lf_geometry *g, lf_view view, lf_site x, int mu, int layout)
{
    const int *at = x.at;
    int signs = 0;
    if (layout & LF_MILC_PHASES)
        signs = lf_milc_phase(x, mu);
    if (layout & (LF_CPS_PHASES | LF_CHROMA_PHASES))
        signs = lf_pick(mu, 0, at[0], at[0] + at[1], at[0] + at[1] + at[2]) + !!(layout & LF_CHROMA_PHASES);
    if (layout & LF_TIFR_PHASES)
        signs = lf_pick(mu, 1 + at[1] + at[2] + at[3], at[2] + at[3], 1 + at[3], 0);
    if (layout & (LF_ONE_HOP_SIGN | LF_THREE_HOP_SIGN))
        signs += lf_crosses_time_boundary(g, x, mu, layout & LF_ONE_HOP_SIGN ? 1 : 3);
    const lf_real size = layout & LF_WEIGHTED ? (lf_real)(mu == 3 ? view.temporal : view.spatial) : 1;
    return signs & 1 ? -size : size;
}
