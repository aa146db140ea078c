/* Sites and steps between them. Stencils learn of the lattice's shape and edges only from here. */
#include "abi.h"
#include "target.h"

/* A stencil with its extents built in, on a lattice that nothing divides. It pays for none of the rest. */
#define LF_IS_WHOLE (LF_X && LF_STENCIL && !LF_DIVIDED)

/* Such a stencil, whose every tile is known to be full. */
#define LF_FILLS_TILES (LF_IS_WHOLE && LF_X * LF_Y * LF_Z * (LF_PER_SLICE ? 1 : LF_T) % (2 * LF_TILE) == 0)

typedef struct {
    int at[4];       /* within the rank's part. Its origin is even, so parities are the whole lattice's */
    unsigned number; /* lexicographic */
    unsigned index;  /* within the parity */
    int parity;
    int outside; /* bit mu: a ghost, beyond the part along mu */
#if LF_GUARDED
    int moved[4]; /* from the thread's own site */
    int is_lost;  /* it came from elsewhere, or along no axis */
#endif
#if LF_PACK > 1
    /* It is the first of a pack of `count` sites, and these have the members above for each. The sites share
     * their parity and t, and in a stencil also the parities of x, y and z, and so all their signs. */
    int count;
    int began_consecutive; /* it is full, and the thread's own sites follow each other; in a stencil, in one
                              row */
    lf_integers ats[4], outsides;
    lf_bits numbers;
#endif
#if LF_PACK > 1 && LF_HAS_INTERLEAVED
    /* Which eighth of the lattice it is in, and its `at` and `number` within that. */
    int eighth, inner[4];
    unsigned inner_number;
#endif
} lf_site;

LF_INLINE int lf_pick(int mu, int x, int y, int z, int t)
{
    /* Indexing an array by a run-time mu would move it out of registers. */
    return mu == 0 ? x : mu == 1 ? y : mu == 2 ? z : t;
}

LF_INLINE int lf_extent(const lf_geometry *g, int mu)
{
    return LF_X ? lf_pick(mu, LF_X, LF_Y, LF_Z, LF_T)
                : lf_pick(mu, g->extent[0], g->extent[1], g->extent[2], g->extent[3]);
}

LF_INLINE int lf_coordinate(lf_site x, int mu)
{
    return lf_pick(mu, x.at[0], x.at[1], x.at[2], x.at[3]);
}

/* The site with that index, in a box whose extents are twice `half_row`, ny and nz. */
LF_INLINE lf_site lf_site_in_box(unsigned half_row, unsigned ny, unsigned nz, int parity, unsigned index)
{
    const unsigned row = index / half_row, y = row % ny, z = row / ny % nz, t = row / ny / nz;
    const unsigned shift = (y + z + t + (unsigned)parity) & 1;
    lf_site x;
    x.at[1] = (int)y;
    x.at[2] = (int)z;
    x.at[3] = (int)t;
    x.at[0] = (int)(2 * (index % half_row) + shift);
    x.number = 2 * index + shift;
    x.index = index;
    x.parity = parity;
    x.outside = 0;
#if LF_GUARDED
    x.moved[0] = x.moved[1] = x.moved[2] = x.moved[3] = 0;
    x.is_lost = 1;
#endif
#if LF_PACK > 1
    x.count = 1;
    x.began_consecutive = 0;
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++)
        x.ats[mu] = LF_SPREAD(lf_integers, x.at[mu]);
    x.outsides = LF_SPREAD(lf_integers, 0);
    x.numbers = LF_SPREAD(lf_bits, x.number);
#endif
#if LF_PACK > 1 && LF_HAS_INTERLEAVED
    x.eighth = 0;
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 4; mu++)
        x.inner[mu] = x.at[mu];
    x.inner_number = x.number;
#endif
    return x;
}

LF_INLINE lf_site lf_site_at(const lf_geometry *g, int parity, unsigned index)
{
    return lf_site_in_box((unsigned)lf_extent(g, 0) / 2, (unsigned)lf_extent(g, 1), (unsigned)lf_extent(g, 2),
                          parity, index);
}

/* The same, as the site of a thread. */
#if LF_GUARDED
LF_INLINE lf_site lf_own_site(const lf_geometry *g, int parity, unsigned index)
{
    lf_site x = lf_site_at(g, parity, index);
    x.is_lost = 0;
    return x;
}
#else
#define lf_own_site lf_site_at
#endif

LF_INLINE int lf_is_divided(const lf_geometry *g, int mu)
{
    return LF_DIVIDED && ((LF_X ? LF_DIVIDED : g->divided) >> mu & 1);
}

/* The coordinate on the whole lattice. */
LF_INLINE int lf_global_coordinate(const lf_geometry *g, lf_site x, int mu)
{
    const int at = (g->origin[mu] + x.at[mu]) % g->whole[mu];
    return at < 0 ? at + g->whole[mu] : at;
}

LF_INLINE lf_word lf_global_number(const lf_geometry *g, lf_site x)
{
    lf_word number = 0;
    LF_UNROLL_ALWAYS
    for (int mu = 3; mu >= 0; mu--)
        number = number * (unsigned)g->whole[mu] + (unsigned)lf_global_coordinate(g, x, mu);
    return number;
}

/* Signed count of the edges passed on the way `hop` sites from `at`. Three hops can pass two edges. */
LF_INLINE int lf_wraps(int at, int hop, int extent)
{
    const int to = at + hop;
    if (LF_GUARDED && (hop > 4 || hop < -4))
        return to / extent - (to % extent < 0);
    if (hop > 0)
        return (to >= extent) + (hop > extent && to >= 2 * extent);
    return -(to < 0) - (-hop > extent && to < -extent);
}

/* The site `hop` along mu, for |hop| up to 4 unless the kernel is guarded. */
LF_INLINE lf_site lf_step(const lf_geometry *g, lf_site x, int mu, int hop)
{
    const int nx = lf_extent(g, 0), nxy = nx * lf_extent(g, 1), nxyz = nxy * lf_extent(g, 2);
    const int at = lf_coordinate(x, mu), extent = lf_extent(g, mu), is_divided = lf_is_divided(g, mu);
    const int moved = hop - (is_divided ? 0 : lf_wraps(at, hop, extent) * extent);
    x.outside = (x.outside & ~(1 << mu)) | (is_divided && (unsigned)(at + hop) >= (unsigned)extent) << mu;
    x.at[0] += mu == 0 ? moved : 0;
    x.at[1] += mu == 1 ? moved : 0;
    x.at[2] += mu == 2 ? moved : 0;
    x.at[3] += mu == 3 ? moved : 0;
    x.number += (unsigned)(moved * lf_pick(mu, 1, nx, nxy, nxyz));
    x.index = x.number / 2;
    x.parity ^= hop & 1;
#if LF_PACK > 1
    /* Round a closed axis, any hop is one forwards that passes at most one edge. */
    const int forwards = is_divided ? hop : hop - lf_wraps(0, hop, extent) * extent;
    const lf_integers ats = mu == 0 ? x.ats[0] : mu == 1 ? x.ats[1] : mu == 2 ? x.ats[2] : x.ats[3];
    const lf_integers is_beyond = (lf_bits)(ats + forwards) >= (unsigned)extent;
    const lf_integers moves = forwards - (is_beyond & (is_divided ? 0 : extent));
    x.outsides = (x.outsides & ~(1 << mu)) | (is_beyond & is_divided << mu);
    LF_UNROLL_ALWAYS
    for (int nu = 0; nu < 4; nu++)
        x.ats[nu] += moves & -(mu == nu);
    x.numbers += (lf_bits)(moves * lf_pick(mu, 1, nx, nxy, nxyz));
#endif
#if LF_PACK > 1 && LF_HAS_INTERLEAVED
    const int half = extent >> (mu < 3), inner = lf_pick(mu, x.inner[0], x.inner[1], x.inner[2], x.inner[3]);
    const int edges = lf_wraps(inner, hop, half), inner_move = hop - edges * half;
    x.eighth ^= (edges & 1) << mu & 7;
    LF_UNROLL_ALWAYS
    for (int nu = 0; nu < 4; nu++)
        x.inner[nu] += mu == nu ? inner_move : 0;
    x.inner_number += (unsigned)(inner_move * (lf_pick(mu, 1, nx, nxy, nxyz) >> mu));
#endif
#if LF_GUARDED
    LF_UNROLL_ALWAYS
    for (int nu = 0; nu < 4; nu++)
        x.moved[nu] += nu == mu ? hop : 0;
    x.is_lost |= (unsigned)mu > 3;
#endif
    return x;
}

/* Whether a hop takes the sign of the time boundary. */
LF_INLINE int lf_crosses_time_boundary(const lf_geometry *g, lf_site x, int mu, int hop)
{
    const int has_all_time = LF_X && LF_STENCIL && !(LF_DIVIDED >> 3);
    const int wraps = has_all_time ? lf_wraps(x.at[3], hop, LF_T)
                                   : lf_wraps(lf_global_coordinate(g, x, 3), hop, g->whole[3]);
    return mu == 3 && (wraps & 1);
}

/* 1 where MILC's staggered phase is negative: (-1)^t, (-1)^(t+x), (-1)^(t+x+y), 1. */
LF_INLINE int lf_milc_phase(lf_site x, int mu)
{
    return lf_pick(mu, x.at[3], x.at[3] + x.at[0], x.at[3] + x.at[0] + x.at[1], 0) & 1;
}
