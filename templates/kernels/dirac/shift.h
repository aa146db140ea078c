/* out(x) = ahead U_mu(x) in(x + mu) + behind U_mu(x - mu)^+ in(x - mu). A side of weight zero is not read. */
#include "operators/covariant.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_spinor sum = lf_spinor_zero();
    if (get_ahead(a) != 0)
        sum = add_transported(a, t->x, (int)get_mu(a), +1, get_ahead(a), sum);
    if (get_behind(a) != 0)
        sum = add_transported(a, t->x, (int)get_mu(a), -1, get_behind(a), sum);
    store_out(a, t->x, sum);
}
