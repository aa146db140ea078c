/* out_mu(x) = keep base_mu(x) + up   U_nu(x)        in_mu(x + nu) U_nu(x + mu)^+
 *                             + down U_nu(x - nu)^+ in_mu(x - nu) U_nu(x - nu + mu)
 * with nu = (mu + turn) mod 4. Feeding `out` back as `in` nests the staples of a smearing. */
#include "operators/staple_around.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site x = t->x;
    const int mu = t->role, nu = (mu + (int)get_turn(a)) % 4;
    lf_link sum = lf_link_scale(get_keep(a), load_base(a, x, mu));
    if (get_up(a) != 0) {
        const lf_link middle = load_in(a, lf_step(&a->g, x, nu, +1), mu);
        sum = lf_link_axpy(get_up(a), upper_around(a, x, mu, nu, middle), sum);
    }
    if (get_down(a) != 0) {
        const lf_link middle = load_in(a, lf_step(&a->g, x, nu, -1), mu);
        sum = lf_link_axpy(get_down(a), lower_around(a, x, mu, nu, middle), sum);
    }
    store_out(a, x, mu, sum);
}
