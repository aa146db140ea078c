/* Restriction and prolongation: for each block and chirality, a product with its basis. */
#include "multigrid/block.h"
#include "target/matrix_product.h"

/* The two chiralities of a tile are neighbouring tasks, as they share lines of the cache. */
LF_INLINE void lf_transfer(const lf_args *a, const lf_thread *t, int prolongs)
{
    const lf_vectors coarse =
        lf_vectors_of(get_coarse(a), 0, get_coarse_pitch(a), get_coarse_size(a), get_columns(a));
    const int vectors = (int)get_vectors(a), components = lf_chiral_block_of(a, 0, 0).components;
    lf_matrix_product p;
    p.x = 0;
    p.factor = 1;
    p.form_of_a = prolongs ? LF_TRANSPOSE : LF_CONJUGATED;
    p.rows = prolongs ? components : vectors;
    p.depth = prolongs ? vectors : components;
    const unsigned tiles = lf_product_tiles(p.rows, coarse.columns), tasks = 2 * tiles * get_blocks(a);
    for (unsigned task = lf_first_task(t); task < tasks; task += lf_warps(&a->g)) {
        const unsigned chirality = task % 2, block = task / 2 / tiles;
        const lf_chiral_block b = lf_chiral_block_of(a, block, chirality);
        const lf_rows of_site =
            lf_rows_of(coarse, 0, lf_place_of(block, get_even_blocks(a), get_first_odd(a)),
                       chirality * vectors, vectors);
        p.a = b.basis;
        p.b = prolongs ? of_site : b.fine;
        p.c = prolongs ? b.fine : of_site;
        lf_product_tile(&p, task / 2 % tiles, t->lane);
    }
}
