/* out = in (in^+ in)^(-1/2). The phase of the determinant is kept. */
#include "math/polar.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_link w;
    add_by_svd(t, lf_polar(load_in(a, t->x, t->role), &w) != LF_POLAR_CLOSED);
    store_out(a, t->x, t->role, w);
}
