/* corner_force.h leaves the loops of an odd site's link at that link's end, and walked backwards. This moves
 * them to its start, which needs the link to be unitary. */
#include "operators/force.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = t->role;
    const lf_adjoint loops =
        transported(load_u(a, t->x, mu), load_behind(a, lf_step(&a->g, t->x, mu, +1), mu));
    store_h(a, t->x, mu, lf_adjoint_axpy(-1, loops, load_h(a, t->x, mu)));
}
