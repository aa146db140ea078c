/* One chirality of one block, as the kernels between two levels see it.
 *
 * The components of that chirality on the block's sites are numbered by k, site after site: first the even
 * sites, and then the odd ones. The basis V(i, k) has an orthonormal row i for each null vector. All blocks'
 * even columns of V come before any odd ones, so that those can be freed. */
#include "multigrid/matrix.h"
#include "multigrid/vectors.h"

typedef struct {
    lf_rows fine;
    lf_matrix basis;
    int components;
} lf_chiral_block;

LF_INLINE lf_chiral_block lf_chiral_block_of(const lf_args *a, unsigned block, unsigned chirality)
{
    const lf_vectors fine =
        lf_vectors_of(get_fine(a), get_ghosts(a), get_fine_pitch(a), get_fine_size(a), get_columns(a));
    const int width = fine.size / 2, sites = (int)(get_parities(a) * get_parity_sites(a));
    lf_chiral_block b;
    b.fine = lf_rows_of(fine, (const int *)get_block_sites(a) + (lf_word)block * sites, 0, chirality * width,
                        width);
    b.components = sites * width;
    b.basis.rows = (int)get_vectors(a);
    b.basis.split = (unsigned)get_parity_sites(a) * width;
    const long long each = lf_matrix_size(b.basis.rows, b.basis.split);
    b.basis.entries = (lf_entry *)get_basis(a) + (2 * block + chirality) * each;
    b.basis.jump = (2 * get_blocks(a) - 1) * each;
    return b;
}
