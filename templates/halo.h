/* Where a ghost site's record is kept. The runtime and the kernels both compile this file.
 *
 * Each divided axis has a slab: the layers below the rank's part, then those above. With corners a slab also
 * spans the ghosts of the axes before its own. Each parity has all slabs, for each link direction. */
#ifndef LF_HALO_H
#define LF_HALO_H

#ifndef LF_ENTRY
#define LF_INLINE static inline
#define LF_UNROLL_ALWAYS
#endif

typedef struct {
    int extent[4];
    int depth[4]; /* 0 along an axis that is not divided */
    int corners;
    int arriving;   /* only the links that end in the part: those below it, along the slab's own axis */
    int directions; /* records a site: 4 for links, but 1 for arriving ones and for spinors */
} lf_halo;

/* How far the slab of `axis` reaches beyond the part along another axis, nu. */
LF_INLINE int lf_slab_margin(const lf_halo *h, int axis, int nu)
{
    return h->corners && nu < axis ? h->depth[nu] : 0;
}

LF_INLINE unsigned lf_slab_sites(const lf_halo *h, int axis)
{
    unsigned sites = (unsigned)(h->depth[axis] * (h->arriving ? 1 : 2));
    LF_UNROLL_ALWAYS
    for (int nu = 0; nu < 4; nu++)
        sites *= nu == axis ? 1 : (unsigned)(h->extent[nu] + 2 * lf_slab_margin(h, axis, nu));
    return sites;
}

/* The records of one parity and direction, in whole tiles. */
LF_INLINE unsigned lf_halo_places(const lf_halo *h)
{
    const unsigned sites =
        lf_slab_sites(h, 0) + lf_slab_sites(h, 1) + lf_slab_sites(h, 2) + lf_slab_sites(h, 3);
    return (sites / 2 + LF_TILE - 1) / LF_TILE * LF_TILE;
}

/* Bit nu of `outside` says that at[nu] lies beyond the part. The layer is the slowest coordinate, and the
 * fastest has an even extent, so halving a site's number numbers its parity. */
LF_INLINE unsigned lf_halo_record(const lf_halo *h, const int *at, int outside, int parity, int mu)
{
    unsigned found = 0, before = 0;
    LF_UNROLL_ALWAYS
    for (int axis = 0; axis < 4; axis++) {
        unsigned number = (unsigned)(at[axis] + h->depth[axis] - (at[axis] < 0 ? 0 : h->extent[axis]));
        LF_UNROLL_ALWAYS
        for (int nu = 3; nu >= 0; nu--) {
            const int margin = lf_slab_margin(h, axis, nu);
            if (nu != axis)
                number = number * (unsigned)(h->extent[nu] + 2 * margin) + (unsigned)(at[nu] + margin);
        }
        found = h->depth[axis] && (outside >> axis & 1) ? before + number : found;
        before += lf_slab_sites(h, axis);
    }
    return (unsigned)(parity * h->directions + mu % h->directions) * lf_halo_places(h) + found / 2;
}

#endif
