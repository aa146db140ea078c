/* The step that covariant shifts and the Laplacian are made of. It leaves spin alone. */
#include "operators/transport.h"

/* sum + weight U in(x + hop mu), where U carries the spinor from there to x. */
LF_INLINE lf_spinor add_transported(const lf_args *a, lf_site x, int mu, int hop, lf_real weight,
                                    lf_spinor sum)
{
    const lf_site there = lf_step(&a->g, x, mu, hop);
    return lf_link_apply(transporter(a, x, there, mu, hop),
                         lf_spinor_scale(weight * transport_factor(a, x, mu, hop), load_in(a, there)), sum);
}
