/* Updates the links along mu on one parity, which share no plaquette, for the weight exp(beta/Nc Re Tr P).
 * Each SU(2) subgroup in turn gets a heatbath (Cabibbo and Marinari), or a reflection that keeps the action.
 *
 * Random numbers follow from the seed, the sweep, the link's place on the whole lattice and the subgroup, and
 * are drawn in double precision. */
#include "math/philox.h"
#include "math/su2.h"

#define TWO_PI (2 * LF_PI)

/* Each attempt succeeds more often than not, so only NaN gets this far. */
enum { MOST_ATTEMPTS = 500 };

typedef struct {
    lf_word seed, site, counter;
} stream;

typedef struct {
    double u, v; /* in [0, 1) */
} uniforms;

LF_INLINE uniforms draw(stream *from)
{
    const lf_random_bits bits = lf_philox(from->seed, from->site, from->counter++);
    const uniforms pair = {lf_unit_interval(bits.low), lf_unit_interval(bits.high)};
    return pair;
}

/* d = 1 - x0, with the density sqrt(d (2 - d)) exp(-strength d). Kennedy and Pendleton's method rarely fails
 * at a large strength, and Creutz's at a small one. */
LF_INLINE double draw_distance(double strength, stream *from)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const uniforms first = draw(from);
        if (strength < 2) {
            const double d =
                strength < 1e-100
                    ? 2 * first.u
                    : -LF_DOUBLE_MATH(log1p)(first.u * LF_DOUBLE_MATH(expm1)(-2 * strength)) / strength;
            if (first.v * first.v <= d * (2 - d))
                return d;
            continue;
        }
        const uniforms second = draw(from);
        const double cosine = LF_DOUBLE_MATH(cos)(TWO_PI * second.v);
        const double d =
            -(LF_DOUBLE_MATH(log)(1 - first.u) + cosine * cosine * LF_DOUBLE_MATH(log)(1 - second.u)) /
            strength;
        if (first.v * first.v <= 1 - d / 2)
            return d;
    }
    return strength - strength;
}

LF_RARE lf_su2 draw_rotation(double strength, stream from)
{
    const uniforms axis = draw(&from);
    const double d = draw_distance(strength, &from), radius = LF_DOUBLE_MATH(sqrt)(d * (2 - d));
    const double across = 2 * radius * LF_DOUBLE_MATH(sqrt)(axis.u * (1 - axis.u));
    return lf_su2_of((lf_real)(1 - d), (lf_real)(radius * (1 - 2 * axis.u)),
                     (lf_real)(across * LF_DOUBLE_MATH(cos)(TWO_PI * axis.v)),
                     (lf_real)(across * LF_DOUBLE_MATH(sin)(TWO_PI * axis.v)));
}

LF_INLINE lf_link staples(const lf_args *a, lf_site x, int mu)
{
    lf_link sum = lf_link_diagonal(0);
    LF_ROLLED
    for (int turn = 1; turn < 4; turn++) {
        const int nu = (mu + turn) % 4;
        const lf_site below = lf_step(&a->g, x, nu, -1);
        const lf_link up = lf_link_times(load_u(a, x, nu), load_u(a, lf_step(&a->g, x, nu, +1), mu));
        sum = lf_link_axpy(1, lf_link_times(up, lf_dagger(load_u(a, lf_step(&a->g, x, mu, +1), nu))), sum);
        const lf_link down = lf_link_times(lf_dagger(load_u(a, below, nu)), load_u(a, below, mu));
        sum = lf_link_axpy(1, lf_link_times(down, load_u(a, lf_step(&a->g, below, mu, +1), nu)), sum);
    }
    return sum;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = (int)get_mu(a);
    const lf_link around = staples(a, t->x, mu);
    lf_link u = load_u(a, t->x, mu), k = lf_link_times(around, lf_dagger(u));
    LF_UNROLL
    for (int i = 0; i < LF_SUBGROUPS; i++) {
        const lf_subgroup s = lf_subgroup_number(i);
        const lf_su2 part = lf_su2_part(&k, s), best = lf_su2_normalised(part);
        /* The top bit keeps these apart from a spinor's noise of the same seed. */
        const stream from = {(lf_word)get_seed(a), lf_global_number(&a->g, t->x),
                             1ULL << 63 | (lf_word)get_sweep(a) << 23 | (unsigned)(mu << 21 | i << 10)};
        const lf_su2 h = lf_su2_times(
            LF_OPTION_OVERRELAX ? best
                                : draw_rotation(get_beta(a) / LF_NC * lf_sqrt(lf_su2_norm(part)), from),
            best);
        lf_su2_right(h, s, &k);
        lf_su2_left(h, s, &u);
    }
    store_u(a, t->x, mu, u);
}
