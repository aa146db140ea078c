/* A site gathers t = D in from its neighbours, keeps the links, and adds link^+ t to each neighbour.
 *
 * Every term is rounded to a count before it is added, so no order of threads or ranks changes the total. The
 * total is below 2 if no part of `in` exceeds `largest`, and `gain` bounds what D^+ D can make of a part. */
#include "operators/staggered.h"

#define HOPS (LF_OPTION_IMPROVED ? 4 : 2)

/* A thread for each axis keeps its links. One for a whole site has too many, and reads them again. */
#define KEEPS_LINKS (LF_ROLES > 1)
#define LF_HOLDS

typedef struct {
    lf_link links[KEEPS_LINKS ? HOPS : 1];
} lf_held;

typedef struct {
    union {
        lf_complex z;
        lf_word alignment; /* for one access to both parts */
    } axis[4][KEEPS_LINKS ? LF_NC : 1][LF_TILE];
} lf_shared;

LF_INLINE int hop_of(int k)
{
    return (k % 2 ? -1 : 1) * (k < 2 ? 1 : 3);
}

/* All that the hops of one length along an axis have in common. */
LF_INLINE lf_real common_factor(const lf_args *a, lf_site x, int mu, int hop)
{
    return lf_milc_phase(x, mu) ? -hop_unit(a, hop) : hop_unit(a, hop);
}

LF_INLINE lf_spinor gather_axis(const lf_args *a, lf_site x, int mu, lf_held *held)
{
    lf_spinor total = lf_spinor_zero(), pair = lf_spinor_zero();
    LF_UNROLL
    for (int k = 0; k < HOPS; k++) {
        const int hop = hop_of(k);
        const lf_site there = lf_step(&a->g, x, mu, hop);
        lf_link *u = &held->links[KEEPS_LINKS ? k : 0];
        *u = hop_link(a, x, there, mu, hop);
        pair = lf_link_apply(*u, lf_spinor_scale(hop_sign(a, x, mu, hop), load_in(a, there)),
                             hop > 0 ? lf_spinor_zero() : pair);
        if (hop < 0)
            total = lf_spinor_axpy(common_factor(a, x, mu, hop), pair, total);
    }
    return total;
}

/* The adds limit the kernel, and the four along an axis go where the first hops of nearby sites do. So if
 * such a site is in the same tile, its thread adds for both. */
LF_INLINE int pools_adds(const lf_geometry *g, int mu)
{
    return LF_HAS_SHUFFLES && KEEPS_LINKS && (LF_IS_WHOLE || !g->list) && g->span % LF_TILE == 0 &&
           (mu == 0 || (mu == 1 && lf_extent(g, 0) < LF_TILE));
}

LF_INLINE int shares_tile(lf_site x, lf_site other)
{
    return !other.outside && (x.index ^ other.index) < LF_TILE;
}

LF_INLINE void scatter_axis(const lf_args *a, lf_site x, int mu, const lf_held *held, lf_spinor hopped)
{
    const lf_real to_counts = lf_counts_per_one(precision_out) * lf_reciprocal(get_gain(a) * get_largest(a));
    lf_counts pooled = {{0}};
    LF_UNROLL
    for (int k = HOPS - 1; k >= 0; k--) {
        const int hop = hop_of(k);
        const lf_site there = lf_step(&a->g, x, mu, hop);
        const lf_link u = KEEPS_LINKS ? held->links[k] : hop_link(a, x, there, mu, hop);
        const lf_spinor sent =
            lf_spinor_scale(hop_sign(a, x, mu, hop) * to_counts * common_factor(a, x, mu, hop), hopped);
        lf_counts counts =
            lf_counts_rounded(lf_link_apply(lf_dagger(u), sent, lf_spinor_zero()), precision_out);
        int is_handed_on = 0;
        if (k > 0 && pools_adds(&a->g, mu)) {
            const lf_site giver = lf_step(&a->g, x, mu, 1 - hop);
            is_handed_on = shares_tile(x, lf_step(&a->g, x, mu, hop - 1));
            LF_UNROLL
            for (int w = 0; w < lf_count_words(precision_out); w++) {
                const lf_word given = lf_from_lane(counts.word[w], (int)(giver.index % LF_TILE));
                pooled.word[w] += shares_tile(x, giver) ? given : 0;
            }
        }
        LF_UNROLL
        for (int w = 0; w < lf_count_words(precision_out); w++)
            counts.word[w] += k == 0 ? pooled.word[w] : 0;
        if (!is_handed_on)
            add_out(a, there, counts);
    }
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_held *held = (lf_held *)t->held;
    lf_shared *shared = (lf_shared *)t->shared;
    lf_spinor hopped = lf_spinor_zero(), term = hopped;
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
    if (t->role == 3 % LF_ROLES)
        add_norm(t, lf_spinor_real_dot(hopped, hopped));
}
