/* The hop of operators/wilson_hop.h. The options put the site term B of operators/site_term.h, or its
 * inverse, around it; the signature lists the forms. Each right-hand side, or member, has a thread of its
 * own. The threads of a site share its links and its clover term through the nearest cache. */
#include "operators/site_term.h"
#include "operators/wilson_hop.h"

/* B v, or with the option inverse B^-1 v. Without a clover term or a twist that is v. */
LF_INLINE lf_spinor apply_b(const lf_args *a, lf_site x, lf_spinor v)
{
    return site_term(a, x, LF_OPTION_CLOVER, get_twist(a), v, 0);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int member = t->role;
    const int b_acts_last = !LF_OPTION_XPAY || LF_OPTION_OUTSIDE;
    lf_spinor out = wilson_hop(a, t->x, member);
    if (LF_OPTION_INVERSE && !b_acts_last)
        out = apply_b(a, t->x, out);
    if (LF_OPTION_XPAY) {
        lf_spinor x = lf_change_basis(load_x(a, t->x, member), LF_DEGRAND_ROSSI, basis_in);
        if (!LF_OPTION_INVERSE && !b_acts_last)
            x = apply_b(a, t->x, x);
        out = lf_spinor_axpy(get_k(a), out, lf_spinor_scale(get_a(a, member), x));
    }
    if (b_acts_last)
        out = apply_b(a, t->x, out);
    store_out(a, t->x, member, lf_change_basis(out, basis_in, LF_DEGRAND_ROSSI));
}
