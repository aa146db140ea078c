/* out = F in, with the F of operators/fifth_dimension.h. */
#include "operators/fifth_dimension.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_shared own;
    const lf_slices v = slices_of(t, &own);
    LF_ROLLED
    for (int turn = 0; is_step(t, 0) && turn < LF_OWN_SLICES; turn++) {
        const int s = own_slice(t, turn);
        put_slice(v, s, lf_change_basis(load_in(a, t->x, s), LF_DEGRAND_ROSSI, basis_in));
    }
    if (is_step(t, 1))
        apply_fifth(a, t, v, (int)get_dagger(a));
    LF_ROLLED
    for (int turn = 0; is_step(t, 2) && turn < LF_OWN_SLICES; turn++) {
        const int s = own_slice(t, turn);
        store_out(a, t->x, s, lf_change_basis(get_slice(v, s), basis_in, LF_DEGRAND_ROSSI));
    }
}
