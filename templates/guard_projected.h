/* What a user's kernel gets of a "projected" spinor. */
#include "math/gamma.h"

/* (1 - gamma_mu) v for a site ahead along mu and (1 + gamma_mu) v for one behind, or the reverse if
 * `is_adjoint`. A ghost that travelled as a half spinor gives the same. The thread's own site gives v. */
LF_INLINE lf_spinor lf_hop_projection(lf_spinor v, lf_site x, int basis, int is_adjoint)
{
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++)
        if (x.moved[mu])
            v = lf_spinor_axpy((x.moved[mu] < 0) != is_adjoint ? 1 : -1, lf_gamma(basis, mu, v), v);
    return v;
}
