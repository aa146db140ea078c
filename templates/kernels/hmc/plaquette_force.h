/* H += weight TA(U C^+), with C the sum of the link's staples. */
#include "operators/force.h"
#include "operators/slabs.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site x = in_slab_order(&a->g, t->x, USUAL_SLAB);
    const lf_adjoint z = plaquette_force(a, x, t->role, 4);
    store_h(a, x, t->role, lf_adjoint_axpy(-get_weight(a) * unit_of_path(a, 4), z, load_h(a, x, t->role)));
}
