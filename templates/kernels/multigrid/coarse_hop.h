/* out(s) = x(s) + k sum_d Y_d(s) in(neighbour_d(s)), on a coarse level, for `sites` sites from the place
 * `first` on. A site's matrices Y_d lie side by side, so the sum is one matrix product for all columns.
 *
 * Without x that term is left out. Without neighbours there is one matrix, which acts on the site itself. */
#include "target/matrix_product.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int size = (int)get_size(a), columns = (int)get_columns(a),
              *neighbours = (const int *)get_neighbours(a);
    const lf_vectors out = lf_vectors_of(get_out(a), 0, get_pitch(a), size, columns),
                     in = lf_vectors_of(get_in(a), get_ghosts(a), get_pitch(a), size, columns);
    lf_matrix_product p;
    p.x = (lf_complex *)get_x(a);
    p.factor = get_k(a);
    p.form_of_a = LF_AS_STORED;
    p.rows = p.a.rows = size;
    p.depth = neighbours ? 8 * size : size;
    p.a.split = p.a.jump = 0;
    const unsigned tiles = lf_product_tiles(size, columns), tasks = tiles * get_sites(a);
    for (unsigned task = lf_first_task(t); task < tasks; task += lf_warps(&a->g)) {
        const unsigned site = task / tiles;
        const int place = (int)(get_first(a) + site);
        p.a.entries = (lf_entry *)get_links(a) + site * lf_matrix_size(size, p.depth);
        p.b = lf_rows_of(in, neighbours ? neighbours + 8 * site : 0, place, 0, size);
        p.c = lf_rows_of(out, 0, place, 0, size);
        lf_product_tile(&p, task % tiles, t->lane);
    }
}
