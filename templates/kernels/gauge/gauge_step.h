/* The next direction of a conjugate gradient, and a move: g = exp(A) g, to second order and back into SU(Nc).
 * A is alpha times the new direction, plus `more` times the old one. */
#include "math/rows.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site x = t->x;
    const lf_adjoint old = load_direction(a, x), next = lf_adjoint_axpy(get_beta(a, x), old, load_z(a, x));
    const lf_link move = lf_adjoint_matrix(
        lf_adjoint_axpy(get_alpha(a, x), next, lf_adjoint_axpy(get_more(a, x), old, lf_adjoint_zero())));
    const lf_link before = unscaled_g(a, x, 0),
                  half_way = lf_link_axpy(0.5, lf_link_times(move, before), before);
    lf_link g = lf_link_axpy(1, lf_link_times(move, half_way), before);
    lf_gram_schmidt(&g);
    store_g(a, x, 0, lf_link_scale(unit_g(a), g));
    store_direction(a, x, next);
}
