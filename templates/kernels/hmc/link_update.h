/* U = exp(step H) U */
#include "math/exponential.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link exponent = lf_adjoint_matrix(lf_adjoint_scale(get_step(a), load_h(a, t->x, t->role)));
    store_u(a, t->x, t->role, lf_link_times(lf_exponential(exponent), load_u(a, t->x, t->role)));
}
