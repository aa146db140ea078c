/* Each link's unitary factor, divided by the principal Nc-th root of its determinant. Of the Nc roots, that
 * one changes it least. A link that is singular, not finite, or further than `tolerance` from SU(Nc) at the
 * end stays as it is. */
#include "math/polar.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link v = load_u(a, t->x, t->role);
    lf_link w;
    const int is_regular = lf_polar(v, &w) != LF_POLAR_SINGULAR && lf_link_largest(v) * 0 == 0;
    const lf_complex det = lf_determinant(w);
    const lf_real angle = -lf_atan2(det.im, det.re) / LF_NC;
    for (int row = 0; row < LF_NC; row++)
        lf_row_scale(&w, row, lf_complex_of(lf_cos(angle), lf_sin(angle)));
    const lf_real miss = lf_largest_part(
        lf_link_largest(lf_link_axpy(-1, lf_link_diagonal(1), lf_link_times(w, lf_dagger(w)))),
        lf_axpy(-1, lf_complex_of(1, 0), lf_determinant(w)));
    const int sound = is_regular && miss <= get_tolerance(a);
    add_failed(t, !sound);
    if (sound)
        store_u(a, t->x, t->role, w);
}
