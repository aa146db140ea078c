/* Block Gram-Schmidt against the basis, and then within the block by the eigenvectors of its Gram matrix
 * (Stathopoulos and Wu's SVQB). One pass is enough unless much cancels, and each further one gains six
 * digits.
 */
#include "qcd/eigen/orthonormal.h"

#include "launchers.h"
#include "qcd/eigen/dense.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <latforge/blas.h>
#include <math.h>

enum { MOST_PASSES = 10 };

/* A Gram matrix does not resolve eigenvalues below this share of the largest squared norm. */
static const double resolution = 1e-12;

/* Of the first `count` vectors of a block: the largest norm, and a bound on that of one site. */
typedef struct {
    double norm, site;
} block_size;

static lf_status measure(const lf_search *search, lf_vector_block block, int count, block_size *largest)
{
    double norms[LF_MAX_WIDTH], parts[LF_MAX_WIDTH];
    LF_TRY(lf_launch_block_sizes(&(lf_block_sizes_args){.x = block.set, .norm = norms, .part = parts},
                                 lf_on(LF_PARITY_DEFAULT)));
    *largest = (block_size){0};
    for (int i = 0; i < count; i++) {
        if (!isfinite(norms[i]))
            return LF_FAIL(&search->context->error, LF_ERR_NUMERIC,
                           "the operator gives numbers that are not finite");
        largest->norm = fmax(largest->norm, sqrt(norms[i]));
        largest->site = fmax(largest->site, parts[i] * sqrt(2.0 * search->A->ns * search->A->nc));
    }
    largest->site = fmin(largest->site, largest->norm);
    return LF_OK;
}

lf_status lf_block_project_out(const lf_search *search, lf_vector_list basis, lf_vector_block block,
                               lf_matrices overlaps)
{
    const lf_vector_list w = lf_vector_range(block.members, 0, overlaps.columns);
    block_size size;
    LF_TRY(measure(search, block, w.count, &size));
    LF_TRY(lf_subspace_project(basis, w, fmax(size.site, size.norm / 1000), overlaps));
    return lf_subspace_add(-1, basis, overlaps, w);
}

typedef struct {
    lf_search *search;
    lf_vector_list basis;
    lf_vector_block from, to;
    int count, wanted;
    double *sizes;     /* set by the first pass, and then NULL */
    bool is_done;      /* `to` is orthonormal, and orthogonal to the basis */
    bool is_deficient; /* some direction was lost in rounding, and may be zero */
} extension;

/* The largest squared norm of a column. */
static double largest_overlap2(lf_matrices overlaps, int slice)
{
    double largest = 0;
    for (int j = 0; j < overlaps.columns; j++) {
        const double complex *column = lf_column(overlaps, slice, j);
        double sum = 0;
        for (int i = 0; i < overlaps.rows; i++)
            sum += creal(column[i] * conj(column[i]));
        largest = fmax(largest, sum);
    }
    return largest;
}

static lf_status run_pass(extension *e)
{
    lf_context *context = e->search->context;
    const int slices = e->search->slices;
    const lf_vector_list w = lf_vector_range(e->from.members, 0, e->count);
    lf_matrices overlaps, gram, scaled;
    double *values;
    block_size size;
    LF_TRY(lf_borrow_matrices(context, slices, e->basis.count, e->count, &overlaps));
    LF_TRY(lf_borrow_matrices(context, slices, e->count, e->count, &gram));
    LF_TRY(lf_borrow_matrices(context, slices, e->count, e->wanted, &scaled));
    LF_TRY(LF_BORROW(context, values, slices * e->count));
    LF_TRY(lf_block_project_out(e->search, e->basis, e->from, overlaps));
    LF_TRY(measure(e->search, e->from, e->count, &size));
    const double norm2 = size.norm * size.norm;
    LF_TRY(lf_subspace_project(w, w, fmax(size.site * size.site, norm2 / 1000), gram));
    LF_TRY(lf_dense_eigenpairs(context, gram, values));
    const double resolved = fmax(resolution * norm2, 1e-300);
    e->is_done = true;
    e->is_deficient = false;
    for (int slice = 0; slice < slices; slice++, values += e->count) {
        const double least = values[e->wanted - 1];
        e->is_deficient |= least < resolved;
        e->is_done &=
            !e->is_deficient && least >= 0.02 * fmax(norm2 / slices, largest_overlap2(overlaps, slice));
        if (e->sizes)
            e->sizes[slice] = sqrt(fmax(values[0], resolved));
        for (int j = 0; j < e->wanted; j++)
            for (int i = 0; i < e->count; i++)
                lf_column(scaled, slice, j)[i] =
                    lf_column(gram, slice, j)[i] / sqrt(fmax(values[j], resolved));
    }
    LF_TRY(lf_field_zero(e->to.set));
    return lf_subspace_add(1, w, scaled, lf_vector_range(e->to.members, 0, e->wanted));
}

/* The noise is as small as the rounding of the sound directions, which it therefore does not harm. */
static lf_status seed_lost_directions(const extension *e)
{
    LF_TRY(lf_block_noise(e->search, e->from));
    return lf_blas_axpy(1e-16 / sqrt((double)e->search->dimension), e->from.set, e->to.set);
}

lf_status lf_basis_extend(lf_search *search, lf_vector_list basis, const lf_vector_block blocks[2], int count,
                          lf_vector_list fresh, double *sizes)
{
    extension e = {search, basis, blocks[0], blocks[1], count, fresh.count, .sizes = sizes};
    lf_frame frame = lf_enter_locally(search->context);
    for (int pass = 0; !e.is_done; pass++) {
        if (pass == MOST_PASSES)
            return lf_leave(&frame, LF_FAIL(&search->context->error, LF_ERR_NUMERIC,
                                            "the eigensolver cannot keep its vectors orthogonal"));
        e.from = blocks[pass % 2];
        e.to = blocks[1 - pass % 2];
        LF_STEP(run_pass(&e));
        if (e.is_deficient)
            LF_STEP(seed_lost_directions(&e));
        e.count = e.wanted;
        e.sizes = NULL;
        e.is_done |= search->context->rehearsal != NULL;
    }
    for (int i = 0; i < fresh.count; i++)
        LF_STEP(lf_field_copy(&fresh.items[i], &e.to.members.items[i]));
    return lf_leave(&frame, LF_OK);
}
