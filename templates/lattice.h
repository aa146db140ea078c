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
    int count; /* it is the first of a pack of this many, with consecutive indices */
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

LF_INLINE lf_site lf_site_at(const lf_geometry *g, int parity, unsigned index)
{
    const unsigned half_row = (unsigned)lf_extent(g, 0) / 2;
    const unsigned ny = (unsigned)lf_extent(g, 1), nz = (unsigned)lf_extent(g, 2);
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
#endif
    return x;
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
