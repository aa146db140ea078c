/* A link's upper and lower staples S and s, along the axis `turn` after its own, close a rectangle. This
 * stores TA(S s^+), the loop from the link's start, and TA(s^+ S), that from its end. The staples also give
 * the plaquettes' force: X = keep X + weight TA(C U^+). link_flow.h then gathers the rectangles' force. */
#include "math/adjoint.h"
#include "operators/slabs.h"
#include "operators/staple.h"

LF_INLINE lf_adjoint loop_of(const lf_args *a, lf_link first, lf_link second)
{
    return lf_adjoint_scale(unit_of_path(a, 6), lf_adjoint_of(lf_link_times(first, second)));
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site x = in_slab_order(&a->g, t->x, USUAL_SLAB);
    const int mu = t->role;
    lf_link sum = lf_link_diagonal(0);
    LF_ROLLED
    for (int turn = 1; turn < 4; turn++) {
        const int nu = (mu + turn) % 4;
        const lf_link upper = upper_staple(a, x, mu, nu), lower = lower_staple(a, x, mu, nu);
        sum = lf_link_axpy(1, lower, lf_link_axpy(1, upper, sum));
        const lf_adjoint start = loop_of(a, upper, lf_dagger(lower));
        turn == 1   ? store_start1(a, x, mu, start)
        : turn == 2 ? store_start2(a, x, mu, start)
                    : store_start3(a, x, mu, start);
        const lf_adjoint end = loop_of(a, lf_dagger(lower), upper);
        turn == 1   ? store_end1(a, x, mu, end)
        : turn == 2 ? store_end2(a, x, mu, end)
                    : store_end3(a, x, mu, end);
    }
    const lf_adjoint z = lf_adjoint_of(lf_link_times(sum, lf_dagger(unscaled_u(a, x, mu))));
    lf_adjoint h = lf_adjoint_scale(get_weight(a) * unit_of_path(a, 4), z);
    if (get_keep(a) != 0)
        h = lf_adjoint_axpy(get_keep(a), load_x(a, x, mu), h);
    store_x(a, x, mu, h);
}
