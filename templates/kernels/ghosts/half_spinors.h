/* The upper two spins, h, of (1 + gamma_mu) in or (1 - gamma_mu) in are all that a Wilson hop needs from a
 * neighbour. Two sites that follow each other along x share one record: h of the even one, then of the odd.
 * Expanding gives the spinor (h, 0) of the DeGrand-Rossi basis, which projects to the same h. */
#include "math/basis.h"
#include "math/gamma.h"

LF_INLINE lf_site partner(lf_site x, int parity)
{
    x.number ^= (unsigned)(x.parity ^ parity);
    x.parity = parity;
    return x;
}

LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)
{
    (void)terms;
    const int half = 2 * LF_CHUNK;
    *out = lf_spinor_zero();
    if (LF_OPTION_EXPAND) {
        const lf_spinor pair = load_in(a, partner(x, 0), chunk);
        LF_UNROLL
        for (int i = 0; i < half; i++)
            out->e[i] = x.parity ? pair.e[half + i] : pair.e[i];
        *out = lf_change_basis(*out, basis_out, LF_DEGRAND_ROSSI);
        return;
    }
    LF_UNROLL
    for (int parity = 0; parity < 2; parity++) {
        const lf_spinor v =
            lf_change_basis(load_in(a, partner(x, parity), chunk), LF_DEGRAND_ROSSI, basis_in);
        LF_UNROLL
        for (int i = 0; i < half; i++)
            out->e[parity * half + i] =
                lf_projected(&v, (int)get_mu(a), get_plus(a) ? 1 : -1, i / LF_CHUNK, i % LF_CHUNK);
    }
}
