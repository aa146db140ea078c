/* The reverse of U' = exp(Z) U, for a given Z. Under U -> exp(X) U, an action whose force on U' is F changes
 * by Re Tr(X exp(-Z) F exp(Z)) + Re Tr(I dZ), where I is the mean of exp(-s Z) F exp(s Z) over s from 0 to 1.
 *
 * This replaces F by exp(-Z) F exp(Z), and Z by I. Both come from a series of commutators, which serves any
 * Nc and has no special case where eigenvalues meet. */
#include "math/adjoint.h"

/* f - factor [z, m], for anti-Hermitian z and m. */
LF_INLINE lf_link less_commutator(lf_link f, lf_real factor, lf_link z, lf_link m)
{
    const lf_link product = lf_link_times(z, m);
    return lf_link_axpy(factor, lf_link_axpy(-1, product, lf_dagger(product)), f);
}

/* I = F - [Z, F] / 2! + [Z, [Z, F]] / 3! - ..., to rounding if the commutator lengthens no matrix. */
LF_INLINE lf_link mean_rotation(lf_link z, lf_link f)
{
    lf_link mean = f;
    LF_ROLLED
    for (int k = LF_ARITHMETIC_BITS == 64 ? 18 : 10; k > 1; k--)
        mean = less_commutator(f, 1 / (lf_real)k, z, mean);
    return mean;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    enum { MOST_PIECES = 1024 }; /* ends the loop for an infinite Z */
    const int mu = t->role;
    const lf_adjoint exponent = load_z(a, t->x, mu);
    /* |[Z, F]| is at most sqrt(2) |Z| |F|, so a larger Z is taken in pieces. */
    const lf_real stretch = lf_sqrt(2 * lf_adjoint_dot(exponent, exponent));
    const int pieces = stretch < MOST_PIECES ? 1 + (int)stretch : MOST_PIECES;
    const lf_real share = 1 / (lf_real)pieces;
    const lf_link z = lf_adjoint_matrix(lf_adjoint_scale(share, exponent));
    lf_link f = lf_adjoint_matrix(load_force(a, t->x, mu));
    lf_adjoint insertion = lf_adjoint_zero();
    LF_ROLLED
    for (int piece = 0; piece < pieces; piece++) {
        const lf_link mean = mean_rotation(z, f);
        insertion = lf_adjoint_axpy(share, lf_adjoint_of(mean), insertion);
        f = less_commutator(f, 1, z, mean);
    }
    store_force(a, t->x, mu, lf_adjoint_of(f));
    store_z(a, t->x, mu, insertion);
}
