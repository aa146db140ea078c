/* Stores the matrix that `size` vectors make up at each site as the link of one direction, in half precision.
 * Each site has its `directions` links side by side, as coarse_hop takes them. */
#include "multigrid/matrix.h"
#include "multigrid/vectors.h"
#include "target/warp.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const unsigned size = get_size(a), sites = get_sites(a), first_column = get_direction(a) * size;
    const lf_vectors m = lf_vectors_of(get_matrices(a), 0, get_pitch(a), size, size);
    for (unsigned site = lf_first_task(t); site < sites; site += lf_warps(&a->g)) {
        const int place = lf_place_of(site, get_even_sites(a), get_first_odd(a));
        lf_entry *links = (lf_entry *)get_links(a) + site * lf_matrix_size(size, get_directions(a) * size);
        for (unsigned n = t->lane; n < size * size; n += LF_WARP)
            links[lf_matrix_place(size, n / size, first_column + n % size)] =
                lf_entry_of(lf_components(lf_column(m, n % size), place)[n / size]);
    }
}
