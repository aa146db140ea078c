/* For make lint: takes in the templates that only users' kernels include. */
#include "math/exponential.h"
#include "math/wave.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link u = lf_exponential(lf_adjoint_matrix(load_h(a, t->x, 0)));
    const lf_complex z = lf_times(lf_trace(u), lf_spin_trace(spins_s(a, t->x, 0, 1)));
    store_v(a, t->x, load_v(a, t->x));
    store_u(a, t->x, 0, load_u(a, t->x, 0));
    store_w(a, t->x, 0, load_w2(a, t->x));
    store_r(a, t->x, lf_times(z, get_p(a, t->x, 0)).re);
    add_c(a, t, 1, 0, z.re, z.im);
}
