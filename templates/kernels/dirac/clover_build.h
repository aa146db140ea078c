/* A = 1 - sum_{mu < nu} c gamma_mu gamma_nu F_mu,nu, for anti-Hermitian F. Each F has its c: `spatial` or
 * `temporal`. With e = 1 for the first block and -1 for the second, a block is (1 + P, R^+; R, 1 - P), where
 * P = i (F_xy - e F_zt) and R = -F_xz - e F_yt + i (F_yz - e F_xt). */
#include "math/clover.h"

LF_INLINE lf_link weighted(lf_real c, lf_link first, lf_real d, lf_link second)
{
    return lf_link_axpy(c, first, lf_link_scale(d, second));
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site x = t->x;
    const lf_real c = get_spatial(a), d = t->role ? -get_temporal(a) : get_temporal(a);
    const lf_link p = weighted(c, load_xy(a, x, 0), -d, load_zt(a, x, 0));
    const lf_link r = weighted(-c, load_xz(a, x, 0), -d, load_yt(a, x, 0));
    const lf_link s = weighted(c, load_yz(a, x, 0), -d, load_xt(a, x, 0));
    lf_block b;
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++) {
        const int row = i / LF_NC, column = i % LF_NC;
        const lf_complex one = lf_complex_of(row == column, 0), turned = lf_complex_of(-p.e[i].im, p.e[i].re);
        lf_block_set(&b, LF_NC + row, column, lf_complex_of(r.e[i].re - s.e[i].im, r.e[i].im + s.e[i].re));
        if (row >= column) {
            lf_block_set(&b, row, column, lf_axpy(1, turned, one));
            lf_block_set(&b, LF_NC + row, LF_NC + column, lf_axpy(-1, turned, one));
        }
    }
    store_out(a, x, 2 * t->role, b.halves[0]);
    store_out(a, x, 2 * t->role + 1, b.halves[1]);
}
