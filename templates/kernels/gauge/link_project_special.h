/* Projects each link onto SU(Nc). One that is singular, not finite, or further than `tolerance` from SU(Nc)
 * at the end stays as it is. */
#include "math/polar.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_link w;
    const int is_regular = lf_project_special(load_u(a, t->x, t->role), &w);
    const lf_real miss = lf_largest_part(
        lf_link_largest(lf_link_axpy(-1, lf_link_diagonal(1), lf_link_times(w, lf_dagger(w)))),
        lf_axpy(-1, lf_complex_of(1, 0), lf_determinant(w)));
    const int sound = is_regular && miss <= get_tolerance(a);
    add_failed(t, !sound);
    if (sound)
        store_u(a, t->x, t->role, w);
}
