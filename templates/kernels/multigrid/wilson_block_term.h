/* One of the nine terms into which blocks cut M = B - kappa Hop. Term 0 is all that stays within a block.
 * Terms 1 + 2 mu and 2 + 2 mu are the hops from the next block along mu and from the one before. Restricted,
 * they are the site term and the links of the coarse operator. */
#include "math/basis.h"
#include "math/half_spinor.h"
#include "operators/plain_wilson.h"
#include "operators/site_term.h"
#include "operators/transport.h"

LF_INLINE lf_spinor input_at(const lf_args *a, lf_site x)
{
    return lf_change_basis(load_in(a, x), LF_DEGRAND_ROSSI, basis_in);
}

/* sum - kappa times the term of Hop that comes from x + hop mu. */
LF_INLINE lf_spinor add_hop(const lf_args *a, lf_site x, int mu, int hop, lf_spinor sum)
{
    const lf_site there = lf_step(&a->g, x, mu, hop);
    const lf_real factor = -get_kappa(a) * transport_factor(a, x, mu, hop) * (mu < 3 ? get_spatial(a) : 1);
    const lf_half_spinor projected = lf_project(input_at(a, there), mu, -hop);
    return lf_reconstruct_add(factor, lf_link_times_half(transporter(a, x, there, mu, hop), projected), mu,
                              -hop, sum);
}

/* The term that has the hop to x from x + hop mu. */
LF_INLINE int term_of_hop(const lf_args *a, lf_site x, int mu, int hop)
{
    const int block = lf_pick(mu, get_block_x(a), get_block_y(a), get_block_z(a), get_block_t(a));
    const int within = (a->g.origin[mu] + lf_coordinate(x, mu)) % block;
    return within == (hop > 0 ? block - 1 : 0) ? 1 + 2 * mu + (hop < 0) : 0;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_spinor sum = lf_spinor_zero();
    if (get_term(a) == 0)
        sum = site_term(a, t->x, LF_OPTION_CLOVER, get_twist(a), input_at(a, t->x), 0);
    LF_UNROLL_ALWAYS
    for (int direction = 0; direction < 8; direction++) {
        const int mu = direction / 2, hop = direction % 2 ? -1 : 1;
        if (term_of_hop(a, t->x, mu, hop) == get_term(a))
            sum = add_hop(a, t->x, mu, hop, sum);
    }
    store_out(a, t->x, lf_change_basis(sum, basis_in, LF_DEGRAND_ROSSI));
}
