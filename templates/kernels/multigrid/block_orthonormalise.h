/* Makes the basis V of each block and chirality from the fine vectors, which it spoils, by Gram-Schmidt. V
 * must be zero at first. A vector that the earlier ones already span leaves its row zero.
 *
 * A warp takes one chirality of one block. Each thread keeps to its own components, so only sums are shared.
 */
#include "multigrid/block.h"
#include "target/warp.h"

LF_INLINE lf_real norm2(const lf_chiral_block *b, lf_vectors w, int lane)
{
    lf_real sum = 0;
    for (int k = lane; k < b->components; k += LF_WARP)
        sum += lf_norm(lf_row_get(w, lf_row_at(&b->fine, k)));
    return lf_warp_sum(sum);
}

/* Takes from the fine vector w its parts along LF_SQUARE rows of V, starting at `first`. */
LF_INLINE void project_out(const lf_chiral_block *b, int first, lf_vectors w, int lane)
{
    lf_complex dots[LF_SQUARE];
    LF_UNROLL_ALWAYS
    for (int i = 0; i < LF_SQUARE; i++)
        dots[i] = lf_complex_of(0, 0);
    for (int k = lane; k < b->components; k += LF_WARP) {
        const lf_complex z = lf_row_get(w, lf_row_at(&b->fine, k));
        const lf_entry *v = lf_matrix_at(b->basis, first, k);
        LF_UNROLL_ALWAYS
        for (int i = 0; i < LF_SQUARE; i++)
            dots[i] = lf_times_add(lf_conj(lf_entry_value(v[i * LF_SQUARE])), z, dots[i]);
    }
    LF_UNROLL_ALWAYS
    for (int i = 0; i < LF_SQUARE; i++)
        dots[i] = lf_complex_of(-lf_warp_sum(dots[i].re), -lf_warp_sum(dots[i].im));
    for (int k = lane; k < b->components; k += LF_WARP) {
        const lf_row row = lf_row_at(&b->fine, k);
        const lf_entry *v = lf_matrix_at(b->basis, first, k);
        lf_complex z = lf_row_get(w, row);
        LF_UNROLL_ALWAYS
        for (int i = 0; i < LF_SQUARE; i++)
            z = lf_times_add(lf_entry_value(v[i * LF_SQUARE]), dots[i], z);
        lf_row_set(w, row, z);
    }
}

LF_INLINE void add_vector(const lf_chiral_block *b, int i, int lane)
{
    const lf_vectors w = lf_column(b->fine.vectors, i);
    const lf_real before = norm2(b, w, lane);
    /* The rows of V are rounded, so one pass leaves some of them behind. */
    for (int pass = 0; pass < 2; pass++)
        for (int first = 0; first < i; first += LF_SQUARE)
            project_out(b, first, w, lane);
    const lf_real after = norm2(b, w, lane), scale = after > 1e-9F * before ? 1 / lf_sqrt(after) : 0;
    for (int k = lane; k < b->components; k += LF_WARP)
        *lf_matrix_at(b->basis, i, k) = lf_entry_of(lf_scale(scale, lf_row_get(w, lf_row_at(&b->fine, k))));
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const unsigned tasks = 2 * get_blocks(a);
    for (unsigned task = lf_first_task(t); task < tasks; task += lf_warps(&a->g)) {
        const lf_chiral_block b = lf_chiral_block_of(a, task / 2, task % 2);
        for (int i = 0; i < get_columns(a); i++)
            add_vector(&b, i, t->lane);
    }
}
