/* D^+ D in one pass over the links. A site gathers t = D in from its neighbours, keeps the links that it
 * used, and adds link^+ t to each neighbour's result.
 *
 * The results are in the fixed-point order "counts": every term is rounded to an integer before it is added,
 * so no order of threads or ranks changes the total. They are in units of gain * largest, in which the total
 * is below 2, since no real of `in` exceeds `largest` and `gain` is half a bound on the growth under
 * D^+ D. */
#include "operators/staggered.h"

#define HOPS (LF_OPTION_IMPROVED ? 4 : 2)

/* With a thread for each axis, a thread keeps its links in registers. With one for the whole site there are
 * too many, and it reads them again. */
#define KEEPS_LINKS (LF_ROLES > 1)
#define LF_HOLDS
#define LF_ALTERNATES

typedef struct {
    lf_link links[KEEPS_LINKS ? HOPS : 1];
    lf_real to_counts;
    lf_record fetched[LF_AHEAD ? HOPS : 1][2]; /* each hop's link and vector */
} lf_held;

typedef struct {
    union {
        lf_complex z;
        lf_word alignment; /* for one access to both parts */
    } axis[4][KEEPS_LINKS ? LF_NC : 1][LF_TILE];
} lf_shared;

/* The hops in order: +1, -1, +3, -3. */
LF_INLINE int hop_of(int k)
{
    return (k % 2 ? -1 : 1) * (k < 2 ? 1 : 3);
}

/* All that multiplies a hop's link: its sign, eta and the scale. */
LF_INLINE lf_real hop_factor(const lf_args *a, lf_site x, int mu, int hop)
{
    return hop_sign(a, x, mu, hop) * (lf_milc_phase(x, mu) ? -hop_unit(a, hop) : hop_unit(a, hop));
}

/* In the forms that read ahead, starts loading each hop's link and vector before they are needed. */
LF_INLINE void lf_fetch(const lf_args *a, const lf_thread *t)
{
    lf_held *held = (lf_held *)t->held;
    LF_UNROLL
    for (int k = 0; k < (LF_AHEAD ? HOPS : 0); k++) {
        const int hop = hop_of(k);
        const lf_site there = lf_step(&a->g, t->x, t->role, hop);
        if (is_long(hop))
            fetch_long_links(a, hop > 0 ? t->x : there, t->role, &held->fetched[k][0]);
        else
            fetch_links(a, hop > 0 ? t->x : there, t->role, &held->fetched[k][0]);
        fetch_in(a, there, &held->fetched[k][1]);
    }
}

LF_INLINE lf_link fetched_hop_link(const lf_args *a, lf_site x, lf_site there, int mu, int hop,
                                   const lf_record *r)
{
    const lf_site start = hop > 0 ? x : there;
    const lf_link u = is_long(hop) ? fetched_long_links(a, start, mu, r) : fetched_links(a, start, mu, r);
    return hop > 0 ? u : lf_dagger(u);
}

/* The terms of D in along one axis. It leaves their links in `held`. */
LF_INLINE lf_spinor gather_axis(const lf_args *a, lf_site x, int mu, lf_held *held)
{
    lf_spinor sum = lf_spinor_zero();
    LF_UNROLL
    for (int k = 0; k < HOPS; k++) {
        const int hop = hop_of(k);
        const lf_site there = lf_step(&a->g, x, mu, hop);
        const lf_record *fetched = held->fetched[LF_AHEAD ? k : 0];
        lf_link *u = &held->links[KEEPS_LINKS ? k : 0];
        *u = LF_AHEAD ? fetched_hop_link(a, x, there, mu, hop, fetched) : hop_link(a, x, there, mu, hop);
        const lf_spinor v = LF_AHEAD ? fetched_in(a, there, fetched + 1) : load_in(a, there);
        sum = lf_link_apply(*u, lf_spinor_scale(hop_factor(a, x, mu, hop), v), sum);
    }
    return sum;
}

LF_INLINE int shares_tile(lf_site x, lf_site other)
{
    const int has_whole_rows = LF_IS_WHOLE && 2 * LF_TILE % (LF_X ? LF_X : 1) == 0;
    return has_whole_rows || (!other.outside && (x.index ^ other.index) < LF_TILE);
}

/* Saves atomic adds along x. Each hop's target is also the +1 neighbour of a nearby site. If that site is in
 * the same tile, the term is passed to its thread by a shuffle, and that thread makes one add for both. */
LF_INLINE void add_pooled(const lf_args *a, lf_site x, lf_counts *counts)
{
    LF_UNROLL
    for (int k = HOPS - 1; k >= 0; k--) {
        const lf_site giver = lf_step(&a->g, x, 0, 1 - hop_of(k));
        LF_UNROLL
        for (int w = 0; k > 0 && w < lf_count_words(precision_out); w++) {
            const lf_word given = lf_from_lane(counts[k].word[w], (int)(giver.index % LF_TILE));
            counts[0].word[w] += shares_tile(x, giver) ? given : 0;
        }
        if (k == 0 || !shares_tile(x, lf_step(&a->g, x, 0, hop_of(k) - 1)))
            add_out(a, lf_step(&a->g, x, 0, hop_of(k)), counts[k]);
    }
}

/* Adds the site's terms of D^+ `hopped` to its neighbours along one axis. */
LF_INLINE void scatter_axis(const lf_args *a, lf_site x, int mu, const lf_held *held, lf_spinor hopped)
{
    lf_counts counts[HOPS];
    LF_UNROLL
    for (int k = 0; k < HOPS; k++) {
        const int hop = hop_of(k);
        const lf_link u = KEEPS_LINKS ? held->links[k] : hop_link(a, x, lf_step(&a->g, x, mu, hop), mu, hop);
        const lf_spinor sent = lf_spinor_scale(held->to_counts * hop_factor(a, x, mu, hop), hopped);
        counts[k] = lf_counts_rounded(lf_link_apply(lf_dagger(u), sent, lf_spinor_zero()), precision_out);
    }
    if (mu == 0 && LF_HAS_SHUFFLES && KEEPS_LINKS &&
        (LF_IS_WHOLE ? LF_FILLS_TILES : !a->g.list && a->g.span % LF_TILE == 0)) {
        add_pooled(a, x, counts);
        return;
    }
    LF_UNROLL
    for (int k = 0; k < HOPS; k++)
        add_out(a, lf_step(&a->g, x, mu, hop_of(k)), counts[k]);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_held *held = (lf_held *)t->held;
    lf_shared *shared = (lf_shared *)t->shared;
    lf_spinor hopped = lf_spinor_zero(), term = hopped;
    if (t->phase == 0)
        held->to_counts = lf_counts_per_one(precision_out) * lf_reciprocal(get_gain(a) * get_largest(a));
    if (t->phase < LF_PHASES - 1) {
        term = gather_axis(a, t->x, t->role, held);
        LF_UNROLL
        for (int c = 0; c < LF_NC; c++)
            shared->axis[t->role][c][t->lane].z = term.e[c];
        return;
    }
    LF_UNROLL_AXES
    for (int mu = 0; mu < 4; mu++) {
        if (!KEEPS_LINKS)
            term = gather_axis(a, t->x, mu, held);
        LF_UNROLL
        for (int c = 0; KEEPS_LINKS && c < LF_NC; c++)
            term.e[c] = shared->axis[mu][c][t->lane].z;
        hopped = mu ? lf_spinor_axpy(1, term, hopped) : term;
    }
    for (int i = 0; i < 4 / LF_ROLES; i++)
        scatter_axis(a, t->x, t->role + i, held, hopped);
    /* The thread along x has the fewest adds. */
    if (t->role == 0)
        add_norm(t, lf_spinor_real_dot(hopped, hopped));
}
