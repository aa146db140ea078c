/* out = in (in^+ in)^(-1/2). The phase of the determinant is kept. */
#include "math/polar.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link v = load_in(a, t->x, t->role);
    lf_link w;
    const int closed = LF_NC == 3 && lf_polar_closed_form(v, &w);
    if (!closed)
        w = lf_polar_by_svd(v);
    add_by_svd(t, !closed);
    store_out(a, t->x, t->role, w);
}
