/* H += step TA(U G^+), which is the force of an action with dS = Re Tr G^+ dU. */
#include "math/adjoint.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = t->role;
    const lf_link loops = lf_link_times(load_u(a, t->x, mu), lf_dagger(load_gradient(a, t->x, mu)));
    store_h(a, t->x, mu, lf_adjoint_axpy(get_step(a), lf_adjoint_of(loops), load_h(a, t->x, mu)));
}
