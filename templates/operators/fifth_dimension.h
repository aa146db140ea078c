/* F = (b + c L) (1 - k L)^-1 along the fifth dimension of domain-wall quarks, whose slices are the members.
 * K, A, their inverses and their products all have this form. With v_{-1} = -mass v_{Ls-1} and v_Ls = -mass
 * v_0,
 *
 *     (L v)_s = P+ v_{s-1} + P- v_{s+1}
 *
 * A site's threads first take a slice each, and leave it in shared memory. They then take a component each,
 * and run along the slices, so F costs a few multiply-adds for each number, whatever Ls is. Where a site has
 * one thread, that does all in turn, with the same bits. */
#include "math/basis.h"

#define LF_SHARING_SITES (LF_PHASES > 1 ? LF_LANES : 1)

/* All slices of some sites, in the DeGrand-Rossi basis. */
typedef struct {
    lf_complex e[LF_MEMBERS][LF_COMPONENTS][LF_SHARING_SITES];
} lf_shared;

/* The slices as one thread sees them. */
typedef struct {
    lf_shared *all;
    int lane;
} lf_slices;

/* `own` serves a thread that shares nothing. */
LF_INLINE lf_slices slices_of(const lf_thread *t, lf_shared *own)
{
    lf_slices v;
    v.all = LF_PHASES > 1 ? (lf_shared *)t->shared : own;
    v.lane = LF_PHASES > 1 ? t->lane : 0;
    return v;
}

/* Whether the body is to take that step now. Without phases it takes them all. */
LF_INLINE int is_step(const lf_thread *t, int step)
{
    return LF_PHASES == 1 || t->phase == step;
}

/* The slices that each of a site's threads takes, and the number of one of them. */
#define LF_OWN_SLICES (LF_MEMBERS / LF_ROLES)

LF_INLINE int own_slice(const lf_thread *t, int turn)
{
    return LF_ROLES > 1 ? t->role * LF_OWN_SLICES + turn : turn;
}

LF_INLINE void put_slice(lf_slices v, int s, lf_spinor slice)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        v.all->e[s][i][v.lane] = slice.e[i];
}

LF_INLINE lf_spinor get_slice(lf_slices v, int s)
{
    lf_spinor slice;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        slice.e[i] = v.all->e[s][i][v.lane];
    return slice;
}

typedef struct {
    lf_real b, c, k;
    lf_real wrap; /* -mass / (1 + mass k^Ls) */
} lf_fifth;

/* F on component i, along which L moves upwards or downwards. Counting the slices that way, y = (1 - k L)^-1
 * v is y_n = v_n + k y_{n-1}. A first pass finds y_{-1}, which is `wrap` times the sum of k^(Ls-1-n) v_n. */
LF_INLINE void fifth_on_component(lf_fifth F, lf_slices v, int i, int is_upwards)
{
    const int first = is_upwards ? 0 : LF_MEMBERS - 1, step = is_upwards ? 1 : -1;
    lf_complex line[LF_MEMBERS], y = lf_complex_of(0, 0);
    LF_UNROLL_ON_GPU
    for (int n = 0; n < LF_MEMBERS; n++) {
        line[n] = v.all->e[first + n * step][i][v.lane];
        y = lf_axpy(F.k, y, line[n]);
    }
    y = lf_scale(F.wrap, y);
    LF_UNROLL_ON_GPU
    for (int n = 0; n < LF_MEMBERS; n++) {
        const lf_complex before = y;
        y = lf_axpy(F.k, before, line[n]);
        v.all->e[first + n * step][i][v.lane] = lf_axpy(F.b, y, lf_scale(F.c, before));
    }
}

/* v = F v, or F^+ v, on the thread's components. P+ keeps the first half of them, and the adjoint swaps it
 * with P-. */
LF_INLINE void apply_fifth(const lf_args *a, const lf_thread *t, lf_slices v, int dagger)
{
    const lf_real k = get_k(a), mass = get_mass(a);
    lf_real power = 1;
    LF_UNROLL_ON_GPU
    for (int n = 0; n < LF_MEMBERS; n++)
        power *= k;
    const lf_fifth F = {get_b(a), get_c(a), k, -mass / (1 + mass * power)};
    LF_ROLLED
    for (int i = LF_ROLES > 1 ? t->role : 0; i < LF_COMPONENTS; i += LF_ROLES)
        fifth_on_component(F, v, i, (i < LF_COMPONENTS / 2) != dagger);
}
