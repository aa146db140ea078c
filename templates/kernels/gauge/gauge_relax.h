/* Overrelaxation that leaves the links alone: the hits of all subgroups go into g(x).
 *
 * theta sums |Delta|^2 both before the hits and after them. The value before stands in for the sites of the
 * other parity, so that the two together estimate the whole lattice's theta. Every link has one end on this
 * parity, so the trace is exact. */
#include "math/su2.h"
#include "operators/gauge.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link w = neighbours_sum(a, t->x, 1);
    lf_link g = load_g(a, t->x, 0), k = lf_link_times(w, lf_dagger(g));
    const lf_adjoint before = lf_adjoint_part(k);
    const lf_real before2 = lf_adjoint_dot(before, before);
    LF_UNROLL
    for (int i = 0; i < LF_SUBGROUPS; i++) {
        const lf_subgroup s = lf_subgroup_number(i);
        const lf_su2 h = lf_su2_overrelaxed(lf_su2_part(&k, s), get_boost(a));
        lf_su2_right(h, s, &k);
        lf_su2_left(h, s, &g);
    }
    store_g(a, t->x, 0, g);
    const lf_adjoint after = lf_adjoint_part(k);
    add_theta(t, before2 + lf_adjoint_dot(after, after));
    add_trace(t, lf_real_trace(k));
}
