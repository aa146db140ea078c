/* The term within a site, in the DeGrand-Rossi basis: B = A + i twist gamma_5 tau_3 - split tau_1, where A is
 * the clover term or 1 and tau acts on the flavours of a doublet. The adjoint has the opposite twist.
 *
 * B^-1 = (A^2 + twist^2 - split^2)^-1 (A - i twist gamma_5 tau_3 + split tau_1). The field clover_inverse
 * holds the first factor, or without a twist A^-1. */
#include "math/clover.h"
#include "math/gamma.h"

/* One of the four link-sized parts in which a site's two Hermitian blocks are stored. */
LF_INLINE lf_link clover_half(const lf_args *a, lf_site x, int part, int is_inverse)
{
    return is_inverse ? unscaled_clover_inverse(a, x, part) : unscaled_clover(a, x, part);
}

/* A v, or the field clover_inverse times v. */
LF_INLINE lf_spinor clover_times(const lf_args *a, lf_site x, lf_spinor v, int is_inverse)
{
    lf_spinor product;
    LF_UNROLL_ON_GPU
    for (int chirality = 0; chirality < 2; chirality++) {
        const lf_block b = lf_block_of(clover_half(a, x, 2 * chirality, is_inverse),
                                       clover_half(a, x, 2 * chirality + 1, is_inverse));
        lf_block_apply(&b, is_inverse ? unit_clover_inverse(a) : unit_clover(a),
                       v.e + chirality * LF_BLOCK_ROWS, product.e + chirality * LF_BLOCK_ROWS);
    }
    return product;
}

/* One flavour's part of B or B^-1. `twist` is that flavour's own, and `mixed` is split times the other
 * flavour, if there is one. */
LF_INLINE lf_spinor site_term(const lf_args *a, lf_site x, int has_clover, lf_real twist, lf_spinor v,
                              const lf_spinor *mixed)
{
    lf_spinor w = has_clover && (LF_OPTION_TWIST || !LF_OPTION_INVERSE) ? clover_times(a, x, v, 0) : v;
    if (LF_OPTION_TWIST)
        w = lf_add_twist(LF_DEGRAND_ROSSI, LF_OPTION_INVERSE != LF_OPTION_DAGGER ? -twist : twist, v, w);
    if (mixed)
        w = lf_spinor_axpy(LF_OPTION_INVERSE ? 1 : -1, *mixed, w);
    if (!LF_OPTION_INVERSE)
        return w;
    return has_clover ? clover_times(a, x, w, 1) : lf_spinor_scale(1 / (1 + twist * twist), w);
}
