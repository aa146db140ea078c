/* Inverts, in place, the matrix that `size` vectors make up at each site. A warp takes a site.
 *
 * This is Gauss-Jordan without exchanges of rows, as a coarse site term is near a multiple of 1. A row and
 * column of zeros, which a zero row of the basis leaves, count as those of the identity. */
#include "multigrid/vectors.h"
#include "target/warp.h"

LF_INLINE lf_complex *element(lf_vectors m, int place, int row, int column)
{
    return lf_components(lf_column(m, column), place) + row;
}

LF_INLINE void eliminate(lf_vectors m, int place, int p, int lane)
{
    const lf_complex pivot = *element(m, place, p, p);
    const lf_complex inverse =
        lf_norm(pivot) > 0 ? lf_scale(1 / lf_norm(pivot), lf_conj(pivot)) : lf_complex_of(1, 0);
    for (int row = lane; row < m.size; row += LF_WARP) {
        if (row == p)
            continue;
        const lf_complex factor = lf_negate(lf_times(*element(m, place, row, p), inverse));
        for (int column = 0; column < m.size; column++) {
            lf_complex *own = element(m, place, row, column);
            *own = column == p ? factor : lf_times_add(factor, *element(m, place, p, column), *own);
        }
    }
    lf_warp_wait();
    for (int column = lane; column < m.size; column += LF_WARP) {
        lf_complex *own = element(m, place, p, column);
        *own = column == p ? inverse : lf_times(inverse, *own);
    }
    lf_warp_wait();
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_vectors m = lf_vectors_of(get_matrices(a), 0, get_pitch(a), get_size(a), get_size(a));
    const unsigned sites = get_sites(a);
    for (unsigned site = lf_first_task(t); site < sites; site += lf_warps(&a->g)) {
        for (int p = 0; p < m.size; p++)
            eliminate(m, lf_place_of(site, get_even_sites(a), get_first_odd(a)), p, t->lane);
    }
}
