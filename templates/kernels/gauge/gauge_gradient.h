/* The functional and theta, as plain sums. Over both parities the trace counts each link twice. */
#include "operators/gauge.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_link k = neighbours_sum(a, t->x, LF_OPTION_TRIAL);
    if (LF_OPTION_TRIAL)
        k = lf_link_times(k, lf_dagger(load_around(a, t->x, 0)));
    const lf_adjoint delta = lf_adjoint_part(k);
    add_theta(t, lf_adjoint_dot(delta, delta));
    add_trace(t, lf_real_trace(k));
    add_slope(t, lf_adjoint_dot(delta, load_direction(a, t->x)));
    store_delta(a, t->x, delta);
}
