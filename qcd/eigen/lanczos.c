#include "qcd/eigen/lanczos.h"

#include "qcd/eigen/dense.h"
#include "qcd/eigen/orthonormal.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <math.h>
#include <string.h>

/* The dense problem costs the cube of this. Larger sets are found a part at a time. */
enum { MOST_ACTIVE = 660 };

static int least(int a, int b)
{
    return a < b ? a : b;
}

lf_status lf_lanczos_borrow(lf_search *search, lf_vector_list basis, lf_precision precision, lf_lanczos *l)
{
    const int most = least(basis.count, MOST_ACTIVE);
    *l = (lf_lanczos){.search = search, .basis = basis};
    LF_TRY(lf_borrow_block_operator(search, precision, &l->op));
    l->work[0] = l->op.out;
    l->work[1] = l->op.in;
    for (int i = 0; i < 2 && precision != LF_DOUBLE; i++)
        LF_TRY(lf_borrow_vector_block(search, LF_DOUBLE, &l->work[i]));
    LF_TRY(lf_borrow_matrices(search->context, search->slices, most, most, &l->h));
    return LF_BORROW(search->context, l->beta, search->slices);
}

/* Makes the pending vectors from the first `count` of work[0]. There are fewer once the basis nearly fills
 * the whole space, and none once it does. */
static lf_status find_pending(lf_lanczos *l, int count)
{
    const int size = l->locked + l->active;
    l->pending = least(count, l->basis.count - size);
    memset(l->beta, 0, (size_t)l->search->slices * sizeof *l->beta);
    if (!l->pending)
        return LF_OK;
    return lf_basis_extend(l->search, lf_vector_range(l->basis, 0, size), l->work, count,
                           lf_vector_range(l->basis, size, size + l->pending), l->beta);
}

static void clear_h(const lf_lanczos *l)
{
    memset(l->h.entries, 0,
           (size_t)l->h.slices * (size_t)l->h.rows * (size_t)l->h.rows * sizeof *l->h.entries);
}

lf_status lf_lanczos_start(lf_lanczos *l)
{
    l->active = l->coupled = 0;
    clear_h(l);
    LF_TRY(lf_block_noise(l->search, l->work[0]));
    return find_pending(l, l->search->width);
}

int lf_lanczos_room(const lf_lanczos *l)
{
    const int for_pending = l->basis.count < l->search->dimension ? l->search->width : 0;
    return least(l->basis.count - l->locked - for_pending, l->h.rows);
}

/* In exact arithmetic B times the pending vectors has parts only along the coupled ones and themselves, and
 * those make h. The rest is rounding, which find_pending() removes. */
static lf_status step(lf_lanczos *l)
{
    const int size = l->locked + l->active, count = l->pending, first_row = l->active - l->coupled;
    lf_matrices overlaps;
    lf_frame frame = lf_enter_locally(l->search->context);
    LF_STEP(lf_borrow_matrices(l->search->context, l->h.slices, l->coupled + count, count, &overlaps));
    for (int i = 0; i < l->search->width; i++)
        LF_STEP(lf_field_copy(&l->op.in.members.items[i], &l->basis.items[size + i % count]));
    LF_STEP(lf_block_filter(&l->op, l->filter));
    if (l->work[0].set != l->op.out.set)
        LF_STEP(lf_field_copy(l->work[0].set, l->op.out.set));
    LF_STEP(lf_block_project_out(l->search, lf_vector_range(l->basis, size - l->coupled, size + count),
                                 l->work[0], overlaps));
    for (int slice = 0; slice < l->h.slices; slice++)
        for (int j = 0; j < count; j++)
            memcpy(lf_column(l->h, slice, l->active + j) + first_row, lf_column(overlaps, slice, j),
                   (size_t)overlaps.rows * sizeof *overlaps.entries);
    l->active += count;
    l->coupled = count;
    return lf_leave(&frame, find_pending(l, count));
}

lf_status lf_lanczos_grow(lf_lanczos *l, int goal)
{
    while (l->pending && l->active < goal && l->active + l->pending <= lf_lanczos_room(l)) {
        LF_TRY(step(l));
        LF_TRY(lf_search_report(l->search));
    }
    return LF_OK;
}

/* x^+ y over the rows of the coupled vectors, which alone lead out of the active ones. */
static double complex coupled_dot(const lf_lanczos *l, const double complex *x, const double complex *y)
{
    double complex sum = 0;
    for (int row = l->active - l->coupled; row < l->active; row++)
        sum += conj(x[row]) * y[row];
    return sum;
}

static void find_residual(const lf_lanczos *l, const lf_ritz_pairs *ritz, int slice, int k)
{
    const double complex *s = lf_column(ritz->vectors, slice, k);
    ritz->residuals[slice * l->active + k] = l->beta[slice] * sqrt(creal(coupled_dot(l, s, s)));
}

lf_status lf_lanczos_ritz(const lf_lanczos *l, lf_ritz_pairs *ritz)
{
    lf_context *context = l->search->context;
    const int slices = l->h.slices, n = l->active;
    LF_TRY(lf_borrow_matrices(context, slices, n, n, &ritz->vectors));
    LF_TRY(LF_BORROW(context, ritz->values, slices * n));
    LF_TRY(LF_BORROW(context, ritz->residuals, slices * n));
    for (int i = 0; i < slices * n; i++)
        memcpy(lf_column(ritz->vectors, i / n, i % n), lf_column(l->h, i / n, i % n),
               (size_t)n * sizeof *l->h.entries);
    LF_TRY(lf_dense_eigenpairs(context, ritz->vectors, ritz->values));
    for (int i = 0; i < slices * n; i++)
        find_residual(l, ritz, i / n, i % n);
    return LF_OK;
}

/* The eigenvectors of the residuals' Gram matrix, smallest first. */
lf_status lf_lanczos_unmix(const lf_lanczos *l, const lf_ritz_pairs *ritz, int slice, int first, int end)
{
    lf_context *context = l->search->context;
    const int n = l->active, count = end - first;
    lf_matrices gram, mixed;
    double *values;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(lf_borrow_matrices(context, 1, count, count, &gram));
    LF_STEP(lf_borrow_matrices(context, 1, n, count, &mixed));
    LF_STEP(LF_BORROW(context, values, count));
    memcpy(mixed.entries, lf_column(ritz->vectors, slice, first),
           (size_t)n * (size_t)count * sizeof *mixed.entries);
    for (int j = 0; j < count; j++)
        for (int i = 0; i <= j; i++)
            lf_column(gram, 0, j)[i] = -coupled_dot(l, lf_column(mixed, 0, i), lf_column(mixed, 0, j));
    LF_STEP(lf_dense_eigenpairs(context, gram, values));
    for (int j = 0; j < count; j++) {
        double complex *s = lf_column(ritz->vectors, slice, first + j);
        memset(s, 0, (size_t)n * sizeof *s);
        for (int i = 0; i < count; i++)
            for (int row = 0; row < n; row++)
                s[row] += lf_column(mixed, 0, i)[row] * lf_column(gram, 0, j)[i];
        find_residual(l, ritz, slice, first + j);
    }
    return lf_leave(&frame, LF_OK);
}

lf_status lf_lanczos_restart(lf_lanczos *l, const lf_ritz_pairs *ritz, int locking, int keeping)
{
    const int n = l->active, kept = locking + keeping;
    lf_matrices rotation;
    lf_frame frame = lf_enter_locally(l->search->context);
    LF_STEP(lf_borrow_matrices(l->search->context, l->h.slices, n, kept, &rotation));
    clear_h(l);
    for (int slice = 0; slice < l->h.slices; slice++) {
        memcpy(lf_column(rotation, slice, 0), lf_column(ritz->vectors, slice, 0),
               (size_t)n * (size_t)kept * sizeof *rotation.entries);
        for (int i = 0; i < keeping; i++)
            lf_column(l->h, slice, i)[i] = ritz->values[slice * n + locking + i];
    }
    if (kept)
        LF_STEP(lf_subspace_rotate(lf_vector_range(l->basis, l->locked, l->locked + n), rotation));
    for (int i = 0; i < l->pending && kept < n; i++)
        LF_STEP(lf_field_copy(&l->basis.items[l->locked + kept + i], &l->basis.items[l->locked + n + i]));
    l->locked += locking;
    l->active = l->coupled = keeping;
    return lf_leave(&frame, LF_OK);
}
