/* The clover term, with or without a twist, or its inverse. */
#include "math/basis.h"
#include "operators/site_term.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_spinor up = lf_change_basis(load_in(a, t->x), LF_DEGRAND_ROSSI, basis_in);
    const lf_spinor down = lf_change_basis(load_in_down(a, t->x), LF_DEGRAND_ROSSI, basis_in);
    const lf_spinor mixed[2] = {lf_spinor_scale(get_split(a), down), lf_spinor_scale(get_split(a), up)};
    const lf_spinor first = site_term(a, t->x, 1, get_twist(a), up, LF_OPTION_DOUBLET ? &mixed[0] : 0);
    if (LF_OPTION_DOUBLET)
        store_out_down(a, t->x,
                       lf_change_basis(site_term(a, t->x, 1, -get_twist(a), down, &mixed[1]), basis_in,
                                       LF_DEGRAND_ROSSI));
    store_out(a, t->x, lf_change_basis(first, basis_in, LF_DEGRAND_ROSSI));
}
