/* The reverse of clover_build. With G = x y^+, plus `determinant` times A^-1 on odd sites, Re Tr(G dA) is the
 * change of Re y^+ A x + determinant ln |det A_odd|. This writes it as the sum over mu < nu of
 * Re Tr(I_mu,nu dF_mu,nu) times the clover coefficient, where I_mu,nu is the anti-Hermitian part of
 * -Tr_spin(gamma_mu gamma_nu G). */
#include "math/basis.h"
#include "math/clover.h"
#include "math/gamma.h"

/* The Hermitian part of G, for one chirality. */
LF_INLINE lf_block weight_block(const lf_args *a, lf_site n, int chirality)
{
    const lf_spinor x = lf_change_basis(load_x(a, n), LF_DEGRAND_ROSSI, basis_x),
                    y = lf_change_basis(load_y(a, n), LF_DEGRAND_ROSSI, basis_y);
    lf_block g = lf_block_of(lf_link_diagonal(0), lf_link_diagonal(0));
    if (n.parity && get_determinant(a) != 0)
        g = lf_block_of(lf_link_scale(get_determinant(a), load_inverse(a, n, 2 * chirality)),
                        lf_link_scale(get_determinant(a), load_inverse(a, n, 2 * chirality + 1)));
    LF_UNROLL
    for (int row = 0; row < LF_BLOCK_ROWS; row++) {
        LF_UNROLL
        for (int column = 0; column <= row; column++) {
            const int i = chirality * LF_BLOCK_ROWS + row, j = chirality * LF_BLOCK_ROWS + column;
            const lf_complex both = lf_times_add(x.e[i], lf_conj(y.e[j]), lf_times(y.e[i], lf_conj(x.e[j])));
            lf_block_set(&g, row, column, lf_axpy((lf_real)0.5, both, lf_block_get(&g, row, column)));
        }
    }
    return g;
}

/* A row of gamma_mu gamma_nu has one element, which is in the row's own chirality. */
LF_INLINE lf_link insertion(const lf_block *g, int mu, int nu)
{
    lf_link sum = lf_link_diagonal(0);
    LF_UNROLL_ON_GPU
    for (int spin = 0; spin < 4; spin++) {
        const lf_gamma_row first = lf_gamma_element(LF_DEGRAND_ROSSI, mu, spin),
                           second = lf_gamma_element(LF_DEGRAND_ROSSI, nu, first.column);
        LF_UNROLL_AXES
        for (int i = 0; i < LF_ELEMENTS; i++) {
            const lf_complex z = lf_block_get(&g[spin / 2], second.column % 2 * LF_NC + i / LF_NC,
                                              spin % 2 * LF_NC + i % LF_NC);
            sum.e[i] = lf_axpy(-1, lf_times_power_of_i(first.power + second.power, z), sum.e[i]);
        }
    }
    return sum;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_block g[2] = {weight_block(a, t->x, 0), weight_block(a, t->x, 1)};
    store_xy(a, t->x, 0, insertion(g, 0, 1));
    store_xz(a, t->x, 0, insertion(g, 0, 2));
    store_xt(a, t->x, 0, insertion(g, 0, 3));
    store_yz(a, t->x, 0, insertion(g, 1, 2));
    store_yt(a, t->x, 0, insertion(g, 1, 3));
    store_zt(a, t->x, 0, insertion(g, 2, 3));
}
