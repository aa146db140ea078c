/* B = 1 + i twist gamma_5 tau_3 - split tau_1, where tau acts on the flavours of a doublet.
 * B^-1 = (1 - i twist gamma_5 tau_3 + split tau_1) / (1 + twist^2 - split^2). */
#include "math/gamma.h"

LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)
{
    (void)terms;
    const lf_real twist = LF_OPTION_INVERSE != LF_OPTION_DAGGER ? -get_twist(a) : get_twist(a),
                  split = get_split(a);
    const lf_spinor in[2] = {load_in(a, x, chunk), load_in_down(a, x, chunk)};
    LF_UNROLL_ALWAYS
    for (int flavour = 0; flavour < LF_OUTPUTS; flavour++) {
        lf_spinor v = lf_add_twist(basis_in, flavour ? -twist : twist, in[flavour], in[flavour]);
        if (LF_OPTION_DOUBLET)
            v = lf_spinor_axpy(LF_OPTION_INVERSE ? split : -split, in[1 - flavour], v);
        out[flavour] =
            LF_OPTION_INVERSE ? lf_spinor_scale(1 / lf_fma(twist, twist, (1 - split) * (1 + split)), v) : v;
    }
}
