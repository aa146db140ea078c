/* Another order of the sites, for stencils whose time slices are too large for a GPU's cache. */

enum { USUAL_SLAB = 8 };

/* The site to work on in place of x. Threads then go through all times for so many `planes` of z before they
 * take the next, and so find their neighbours in time still cached. */
LF_INLINE lf_site in_slab_order(const lf_geometry *g, lf_site x, unsigned planes)
{
    const unsigned nz = (unsigned)lf_extent(g, 2), nt = (unsigned)lf_extent(g, 3);
    if (!LF_IS_WHOLE || nz % planes)
        return x;
    const unsigned area = (unsigned)(lf_extent(g, 0) * lf_extent(g, 1)) / 2, plane = x.index / area;
    const unsigned z = plane / (planes * nt) * planes + plane % planes, t = plane / planes % nt;
    return lf_site_at(g, x.parity, (t * nz + z) * area + x.index % area);
}
