/* With G = TA(Q)/4 from the four plaquettes Q round the site, a thread takes the spatial plane across the
 * axis i and its dual: the magnetic field B_i and the electric field E_i = G_it. */
#include "math/adjoint.h"
#include "operators/slabs.h"
#include "operators/staple.h"

/* Gives TA(Q), and Re Tr of the first plaquette. The two plaquettes on a link along mu share a product: with
 * its upper and lower staples S and s, they add up to TA(U (S - s)^+). */
LF_INLINE lf_adjoint clover_of(const lf_args *a, lf_site x, int mu, int nu, lf_real *plaquette)
{
    const lf_link upper = upper_staple(a, x, mu, nu), ahead = unscaled_u(a, x, mu);
    *plaquette = lf_link_real_dot(upper, ahead);
    const lf_adjoint front =
        lf_adjoint_of(lf_link_times(ahead, lf_dagger(lf_link_axpy(-1, lower_staple(a, x, mu, nu), upper))));
    const lf_site back = lf_step(&a->g, x, mu, -1);
    const lf_link around = lf_link_axpy(-1, lower_staple(a, back, mu, nu), upper_staple(a, back, mu, nu));
    return lf_adjoint_axpy(1, lf_adjoint_of(lf_link_times(lf_dagger(around), unscaled_u(a, back, mu))),
                           front);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site x = in_slab_order(&a->g, t->x, USUAL_SLAB);
    const int i = t->role;
    lf_adjoint b = lf_adjoint_zero(), e = b;
    lf_real spatial = 0, temporal = 0;
    LF_ROLLED
    for (int is_electric = 0; is_electric < 2; is_electric++) {
        b = e;
        spatial = temporal;
        e = clover_of(a, x, is_electric ? i : (i + 1) % 3, is_electric ? 3 : (i + 2) % 3, &temporal);
    }
    const lf_real unit = unit_of_path(a, 4), square = unit * unit / 16;
    add_spatial(t, unit * spatial);
    add_temporal(t, unit * temporal);
    add_energy(t, square * (lf_adjoint_dot(b, b) + lf_adjoint_dot(e, e)));
    add_charge(t, square * lf_adjoint_dot(b, e));
}
