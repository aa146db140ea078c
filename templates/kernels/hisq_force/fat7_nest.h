/* With S+ and S- the upper and lower staples of link_staple.h, and T = 2 + S+ + S-, this makes
 *     n = T_b first + T_c second,
 * where b and c are the two turns that follow `turn`. The staples of `turn` itself will go round
 *     above = n + lepage S+ x    and    below = n + lepage S- x,
 * but `above` is left alone if lepage is 0. The gradient gains centre n. */
#include "operators/staple_around.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site x = t->x;
    const int mu = t->role, turn = (int)get_turn(a);
    const int nu = (mu + turn) % 4, rho = (mu + turn % 3 + 1) % 4, sigma = 6 - mu - nu - rho;
    lf_link n = lf_link_scale(2, lf_link_axpy(1, load_first(a, x, mu), load_second(a, x, mu)));
    n = lf_link_axpy(1, upper_around(a, x, mu, rho, load_first(a, lf_step(&a->g, x, rho, +1), mu)), n);
    n = lf_link_axpy(1, lower_around(a, x, mu, rho, load_first(a, lf_step(&a->g, x, rho, -1), mu)), n);
    n = lf_link_axpy(1, upper_around(a, x, mu, sigma, load_second(a, lf_step(&a->g, x, sigma, +1), mu)), n);
    n = lf_link_axpy(1, lower_around(a, x, mu, sigma, load_second(a, lf_step(&a->g, x, sigma, -1), mu)), n);
    if (get_centre(a) != 0)
        store_gradient(a, x, mu, lf_link_axpy(get_centre(a), n, load_gradient(a, x, mu)));
    if (get_lepage(a) != 0) {
        const lf_link upper = upper_around(a, x, mu, nu, load_x(a, lf_step(&a->g, x, nu, +1), mu));
        store_above(a, x, mu, lf_link_axpy(get_lepage(a), upper, n));
        const lf_link lower = lower_around(a, x, mu, nu, load_x(a, lf_step(&a->g, x, nu, -1), mu));
        n = lf_link_axpy(get_lepage(a), lower, n);
    }
    store_below(a, x, mu, n);
}
