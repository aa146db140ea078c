/* Gram-Schmidt onto SU(Nc). A link that fails stays as it is, and is also counted as `open` if it is a zero
 * link across the time boundary. A compressed field keeps its scale, as it can hold nothing else. */
#include "math/rows.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link before = unscaled_u(a, t->x, t->role);
    lf_link u = before;
    const int independent = lf_gram_schmidt(&u);
    const lf_real change = lf_link_largest(lf_link_axpy(-1, before, u));
    const int sound = independent && change * 0 == 0;
    add_failed(t, !sound);
    add_open(t, !sound && lf_link_largest(before) == 0 && lf_crosses_time_boundary(&a->g, t->x, t->role, 1));
    max_change(t, sound ? lf_abs(unit_u(a)) * change : 0);
    store_u(a, t->x, t->role, lf_link_scale(unit_u(a), sound ? u : before));
}
