#include "qcd/eigen/dense.h"

#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <lapacke.h>
#include <string.h>

static lf_status expect_success(lf_context *context, const char *routine, lapack_int info)
{
    return info ? LF_FAIL(&context->error, LF_ERR_NUMERIC, "LAPACK's %s failed with code %d", routine,
                          (int)info)
                : LF_OK;
}

static lf_status share(lf_context *context, void *numbers, size_t bytes)
{
    if (!context->ranks.group)
        return LF_OK;
    lf_text text = {0};
    lf_text_append(&text, numbers, context->info.rank ? 0 : bytes);
    lf_status status = lf_text_check(&text, &context->error);
    if (!status)
        status = lf_ranks_broadcast(&context->ranks, &text, 0);
    if (!status)
        memcpy(numbers, text.data, bytes);
    lf_text_free(&text);
    return status;
}

/* LAPACK has the lowest eigenvalue first, so it is given -a. The work arrays are ours, since LAPACKE would
 * print a message if it ran out of memory. */
static lf_status solve_hermitian(lf_context *context, int n, double complex *a, double *values)
{
    const lapack_int complexes = n * (n + 66), reals = 2 * n * n + 5 * n + 1, integers = 5 * n + 3;
    double complex *work;
    double *real_work;
    lapack_int *integer_work;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(LF_BORROW(context, work, complexes));
    LF_STEP(LF_BORROW(context, real_work, reals));
    LF_STEP(LF_BORROW(context, integer_work, integers));
    for (int i = 0; i < n * n; i++)
        a[i] = -a[i];
    const lapack_int info = LAPACKE_zheevd_work(LAPACK_COL_MAJOR, 'V', 'U', n, a, n, values, work, complexes,
                                                real_work, reals, integer_work, integers);
    for (int i = 0; i < n; i++)
        values[i] = -values[i];
    return lf_leave(&frame, expect_success(context, "zheevd", info));
}

lf_status lf_dense_eigenpairs(lf_context *context, lf_matrices a, double *values)
{
    const size_t count = (size_t)a.slices * (size_t)a.rows;
    for (int slice = 0; slice < a.slices && !context->info.rank; slice++)
        LF_TRY(solve_hermitian(context, a.rows, lf_column(a, slice, 0), values + (size_t)slice * a.rows));
    LF_TRY(share(context, a.entries, count * (size_t)a.rows * sizeof *a.entries));
    return share(context, values, count * sizeof *values);
}

lf_status lf_hessenberg_eigenvalues(lf_context *context, int size, double complex *h, int pitch,
                                    double complex *values)
{
    double complex *work;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(LF_BORROW(context, work, size));
    if (!context->info.rank)
        LF_STEP(expect_success(context, "zhseqr",
                               LAPACKE_zhseqr_work(LAPACK_COL_MAJOR, 'E', 'N', size, 1, size, h, pitch,
                                                   values, NULL, 1, work, size)));
    return lf_leave(&frame, share(context, values, (size_t)size * sizeof *values));
}

static lf_status solve_tridiagonal(lf_context *context, int n, const double *diagonal,
                                   const double *off_diagonal, int start, lf_tridiagonal_pairs *pairs)
{
    const int end = start + LF_TRIDIAGONAL_PAIRS < n ? start + LF_TRIDIAGONAL_PAIRS : n;
    double *matrix, *values, *vectors, *work;
    lapack_int *integer_work, found = 0;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(LF_BORROW(context, matrix, 2 * n));
    LF_STEP(LF_BORROW(context, values, n));
    LF_STEP(LF_BORROW(context, vectors, n * LF_TRIDIAGONAL_PAIRS));
    LF_STEP(LF_BORROW(context, work, 5 * n));
    LF_STEP(LF_BORROW(context, integer_work, 6 * n));
    memcpy(matrix, diagonal, (size_t)n * sizeof *matrix);
    memcpy(matrix + n, off_diagonal, (size_t)(n - 1) * sizeof *matrix);
    const lapack_int info =
        LAPACKE_dstevx_work(LAPACK_COL_MAJOR, 'V', 'I', n, matrix, matrix + n, 0, 0, start + 1, end, 0,
                            &found, values, vectors, n, work, integer_work, integer_work + 5 * n);
    pairs->count = found;
    for (int i = 0; i < found; i++) {
        pairs->values[i] = values[i];
        pairs->first[i] = vectors[i * n];
        pairs->last[i] = vectors[i * n + n - 1];
    }
    return lf_leave(&frame, expect_success(context, "dstevx", info));
}

lf_status lf_tridiagonal_eigenpairs(lf_context *context, int size, const double *diagonal,
                                    const double *off_diagonal, int start, lf_tridiagonal_pairs *pairs)
{
    memset(pairs, 0, sizeof *pairs);
    if (!context->info.rank)
        LF_TRY(solve_tridiagonal(context, size, diagonal, off_diagonal, start, pairs));
    return share(context, pairs, sizeof *pairs);
}
