/* Gram-Schmidt on all rows but the last, which then follows from det = 1. */
#include "math/rows.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link before = load_u(a, t->x, t->role);
    /* With less than this of a row left, rounding errors would choose its direction. */
    const lf_real least = (lf_real)(LF_ARITHMETIC_BITS == 64 ? 1e-12 : 1e-6);
    lf_link u = before;
    int independent = 1;
    for (int row = 0; row < LF_NC - 1; row++) {
        const lf_real length2 = lf_row_dot(&u, row, row).re;
        independent &= lf_row_orthonormalise(&u, row, row) > least * length2;
    }
    lf_row_complete(&u, LF_NC - 1);
    lf_row_scale(&u, LF_NC - 1, lf_conj(lf_determinant(u)));

    const lf_real change = lf_link_largest(lf_link_axpy(-1, before, u));
    const int sound = independent && change * 0 == 0;
    add_failed(t, !sound);
    max_change(t, sound ? change : 0);
    store_u(a, t->x, t->role, sound ? u : before);
}
