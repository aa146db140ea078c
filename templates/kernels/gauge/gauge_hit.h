/* Overrelaxation on the links themselves. A site's eight links are held by eight threads, or by four. For
 * each subgroup they add up their parts of K in shared memory, and each then finds the hit and applies it.
 *
 * A thread keeps U_mu(x - mu) and the adjoint of U_mu(x), so that both are terms of K and take h^+ from the
 * right. The results are those of gauge_relax, but from the subgroups' parts of K, which hold all of Delta
 * but miss its change from one subgroup to the next. */
#include "math/su2.h"

#define OWN_LINKS (8 / LF_ROLES)
#define STEPS (LF_PHASES / LF_SUBGROUPS)
#define LF_HOLDS

typedef struct {
    lf_link links[OWN_LINKS], g;
    lf_real theta;
} lf_held;

/* The threads add their parts of K in one of three ways. By default each writes a place of its own, and all
 * read all. With the options atomic and turns they add into one place, at once or one after another. */
#define PLACES (LF_OPTION_ATOMIC || LF_OPTION_TURNS ? 1 : LF_ROLES)

typedef struct {
    lf_real sum[PLACES][4][LF_TILE];
} lf_shared;

LF_INLINE int is_forward(const lf_thread *t, int own)
{
    return OWN_LINKS == 2 ? own == 0 : t->role < 4;
}

LF_INLINE lf_site start_of(const lf_args *a, const lf_thread *t, int own)
{
    return is_forward(t, own) ? t->x : lf_step(&a->g, t->x, t->role % 4, -1);
}

/* Whether this thread's links are part of the gauge condition. Time links are not in Coulomb gauge. */
LF_INLINE int counts(const lf_thread *t)
{
    return !LF_OPTION_COULOMB || t->role % 4 != 3;
}

LF_INLINE void take_links(const lf_args *a, const lf_thread *t, lf_held *held)
{
    LF_UNROLL_ALWAYS
    for (int own = 0; own < OWN_LINKS; own++) {
        const lf_link u = load_u(a, start_of(a, t, own), t->role % 4);
        held->links[own] = is_forward(t, own) ? lf_dagger(u) : u;
    }
    held->g = t->role == 0 ? load_g(a, t->x, 0) : lf_link_diagonal(0);
    held->theta = 0;
}

LF_INLINE void return_links(const lf_args *a, lf_thread *t, const lf_held *held)
{
    lf_real trace = 0;
    LF_UNROLL_ALWAYS
    for (int own = 0; own < OWN_LINKS; own++) {
        const lf_link u = held->links[own];
        trace += lf_real_trace(u);
        store_u(a, start_of(a, t, own), t->role % 4, is_forward(t, own) ? lf_dagger(u) : u);
    }
    if (counts(t))
        add_trace(t, trace);
    if (t->role == 0) {
        add_theta(t, held->theta);
        store_g(a, t->x, 0, held->g);
    }
}

/* Contributes this thread's part of K, in the step that is its own. With one place, the first thread sets the
 * sum and the others add to it. */
LF_INLINE void share_part(const lf_thread *t, const lf_held *held, lf_subgroup s, int step)
{
    if (step != (PLACES > 1 ? 0 : LF_OPTION_TURNS ? t->role : t->role > 0))
        return;
    lf_su2 part = lf_su2_part(&held->links[0], s);
    if (OWN_LINKS == 2)
        part = lf_su2_plus(part, lf_su2_part(&held->links[OWN_LINKS - 1], s));
    const lf_real reals[4] = {part.a.re, part.a.im, part.b.re, part.b.im};
    LF_UNROLL_ALWAYS
    for (int i = 0; i < 4; i++) {
        lf_real *sum = &((lf_shared *)t->shared)->sum[t->role % PLACES][i][t->lane];
        const lf_real term = counts(t) ? reals[i] : 0;
        if (step == 0)
            *sum = term;
        else if (LF_OPTION_ATOMIC)
            lf_shared_add(sum, term);
        else
            *sum += term;
    }
}

LF_INLINE lf_su2 shared_part(const lf_thread *t, int place)
{
    const lf_shared *shared = (const lf_shared *)t->shared;
    return lf_su2_of(shared->sum[place][0][t->lane], shared->sum[place][1][t->lane],
                     shared->sum[place][2][t->lane], shared->sum[place][3][t->lane]);
}

/* A subgroup's share of |Delta|^2. Each diagonal direction lies in several subgroups. */
LF_INLINE lf_real theta_of(lf_su2 part)
{
    return lf_fma((lf_real)4 / LF_NC * part.a.im, part.a.im, 2 * lf_norm(part.b));
}

/* A subgroup's last step: finds the overrelaxed SU(2) matrix h, and applies it to the links and to g. */
LF_INLINE void hit(const lf_args *a, const lf_thread *t, lf_held *held, lf_subgroup s)
{
    lf_su2 part = shared_part(t, 0);
    LF_UNROLL_ALWAYS
    for (int place = 1; place < PLACES; place++)
        part = lf_su2_plus(part, shared_part(t, place));
    const lf_su2 h = lf_su2_overrelaxed(part, get_boost(a));
    LF_UNROLL_ALWAYS
    for (int own = 0; own < OWN_LINKS; own++)
        lf_su2_right(h, s, &held->links[own]);
    if (t->role != 0)
        return;
    held->theta +=
        theta_of(part) + theta_of(lf_su2_times(part, lf_su2_of(h.a.re, -h.a.im, -h.b.re, -h.b.im)));
    lf_su2_left(h, s, &held->g);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_held *held = (lf_held *)t->held;
    const lf_subgroup s = lf_subgroup_number(t->phase / STEPS);
    if (t->phase == 0)
        take_links(a, t, held);
    if (t->phase % STEPS < STEPS - 1)
        share_part(t, held, s, t->phase % STEPS);
    else
        hit(a, t, held, s);
    if (t->phase == LF_PHASES - 1)
        return_links(a, t, held);
}
