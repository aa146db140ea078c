/* N in(x) = sum_mu U_mu(x) in(x + mu) + U_mu(x - mu)^+ in(x - mu) */
#include "operators/covariant.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_spinor sum = lf_spinor_scale(get_a(a), load_x(a, t->x));
    LF_ROLLED
    for (int mu = 0; mu < (LF_OPTION_SPATIAL ? 3 : 4); mu++)
        sum = add_transported(a, t->x, mu, -1, get_k(a), add_transported(a, t->x, mu, +1, get_k(a), sum));
    store_out(a, t->x, sum);
}
