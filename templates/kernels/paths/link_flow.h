/* X = keep X + weight Z(U) and out = exp(X) U: a stage of the gradient flow, or without X a stout step.
 * Z = TA(C U^+), with C the sum of the link's staples, or with `rectangles` of its 18 five-link paths. */
#include "math/exponential.h"
#include "operators/force.h"
#include "operators/slabs.h"

enum { AXES = LF_OPTION_SPATIAL ? 3 : 4 };

/* These two are what link_rectangles.h stores. */
LF_INLINE lf_adjoint from_start(const lf_args *a, lf_site x, int mu, int turn)
{
    return turn == 1 ? load_start1(a, x, mu) : turn == 2 ? load_start2(a, x, mu) : load_start3(a, x, mu);
}

LF_INLINE lf_adjoint from_end(const lf_args *a, lf_site x, int mu, int turn)
{
    return turn == 1 ? load_end1(a, x, mu) : turn == 2 ? load_end2(a, x, mu) : load_end3(a, x, mu);
}

/* The six rectangles that have a long side along mu with its middle at x. */
LF_INLINE lf_adjoint long_sides(const lf_args *a, lf_site x, int mu)
{
    lf_adjoint sum = lf_adjoint_zero();
    LF_UNROLL_ALWAYS
    for (int turn = 1; turn < 4; turn++) {
        const int nu = (mu + turn) % 4;
        sum = lf_adjoint_axpy(-1, from_start(a, x, nu, 4 - turn), sum);
        sum = lf_adjoint_axpy(1, from_end(a, lf_step(&a->g, x, nu, -1), nu, 4 - turn), sum);
    }
    return sum;
}

/* Carrying a loop along one of its own links only moves its starting point, since links are unitary. So each
 * rectangle is multiplied out once, and not for each of its six links. */
LF_INLINE lf_adjoint rectangle_force(const lf_args *a, lf_site x, int mu)
{
    lf_adjoint sum = long_sides(a, x, mu);
    LF_ROLLED
    for (int turn = 1; turn < 4; turn++) {
        const int nu = (mu + turn) % 4;
        const lf_site above = lf_step(&a->g, x, nu, +1), below = lf_step(&a->g, x, nu, -1);
        sum = lf_adjoint_axpy(1, transported(unscaled_u(a, x, nu), from_start(a, above, mu, turn)), sum);
        sum = lf_adjoint_axpy(
            -1, transported(lf_dagger(unscaled_u(a, below, nu)), from_start(a, below, mu, turn)), sum);
    }
    return lf_adjoint_axpy(1, transported(unscaled_u(a, x, mu), long_sides(a, lf_step(&a->g, x, mu, +1), mu)),
                           sum);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site x = in_slab_order(&a->g, t->x, USUAL_SLAB);
    const int mu = t->role;
    if (mu >= AXES) {
        store_out(a, x, mu, load_u(a, x, mu));
        return;
    }
    const lf_adjoint z = LF_OPTION_RECTANGLES ? rectangle_force(a, x, mu) : plaquette_force(a, x, mu, AXES);
    lf_adjoint h = lf_adjoint_scale(get_weight(a) * unit_of_path(a, LF_OPTION_RECTANGLES ? 2 : 4), z);
    if (LF_OPTION_STAGED && get_keep(a) != 0)
        h = lf_adjoint_axpy(get_keep(a), load_x(a, x, mu), h);
    if (LF_OPTION_STAGED && !get_is_last(a))
        store_x(a, x, mu, h);
    const lf_link rotation = lf_exponential(lf_adjoint_matrix(h));
    store_out(a, x, mu, lf_link_times(rotation, load_u(a, x, mu)));
}
