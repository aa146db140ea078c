/* out_mu = Proj[(1 - alpha) U_mu + alpha times the mean of some staples], as in APE and HYP smearing.
 *
 * HYP's levels hold a link for each mu and one more axis, which is `turn` after mu. Staples avoid that axis,
 * or with `along` take no other, as in the innermost of three levels. With a turn of 0 they take all axes.
 * They are made of U, or if `nested` of the level before, whose turns are in1, in2 and in3. */
#include "math/polar.h"

enum { AXES = LF_OPTION_SPATIAL ? 3 : 4 };

/* The link along mu of the level before, for the other axis nu. */
LF_INLINE lf_link inner_link(const lf_args *a, lf_site x, int mu, int nu)
{
    const int turn = (nu - mu + 4) % 4;
    return !LF_OPTION_NESTED ? load_u(a, x, mu)
           : turn == 1       ? load_in1(a, x, mu)
           : turn == 2       ? load_in2(a, x, mu)
                             : load_in3(a, x, mu);
}

/* Both staples along nu. In the outermost level, each side avoids the other's axis. In the middle one, both
 * were smeared along the one axis that is left. */
LF_INLINE lf_link staples(const lf_args *a, lf_site x, int mu, int nu, int avoided)
{
    const int left = 6 - mu - nu - avoided, for_side = avoided == mu ? mu : left,
              for_top = avoided == mu ? nu : left;
    const lf_site below = lf_step(&a->g, x, nu, -1);
    const lf_link up =
        lf_link_times(inner_link(a, x, nu, for_side), inner_link(a, lf_step(&a->g, x, nu, +1), mu, for_top));
    const lf_link upper =
        lf_link_times(up, lf_dagger(inner_link(a, lf_step(&a->g, x, mu, +1), nu, for_side)));
    const lf_link down =
        lf_link_times(lf_dagger(inner_link(a, below, nu, for_side)), inner_link(a, below, mu, for_top));
    return lf_link_axpy(1, lf_link_times(down, inner_link(a, lf_step(&a->g, below, mu, +1), nu, for_side)),
                        upper);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = t->role, other = (mu + (int)get_turn(a)) % 4;
    const int is_along = !LF_OPTION_NESTED && get_along(a) && other != mu;
    if (mu >= AXES || other >= AXES) {
        store_out(a, t->x, mu, load_u(a, t->x, mu));
        return;
    }
    lf_link sum = lf_link_diagonal(0), w;
    int count = 0;
    LF_ROLLED
    for (int nu = 0; nu < AXES; nu++)
        if (nu != mu && (nu == other) == is_along) {
            sum = lf_link_axpy(1, staples(a, t->x, mu, nu, other), sum);
            count += 2;
        }
    const lf_link v =
        lf_link_axpy(get_alpha(a) / count, sum, lf_link_scale(1 - get_alpha(a), load_u(a, t->x, mu)));
    add_failed(t, !lf_project_special(v, &w));
    store_out(a, t->x, mu, w);
}
