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

static lf_status solve_tridiagonal(lf_context *context, int n, double *diagonal, const double *off_diagonal,
                                   double *first, double *last)
{
    const lapack_int reals = n * n + 4 * n + 1, integers = 5 * n + 3;
    double *vectors, *beside, *work;
    lapack_int *integer_work;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(LF_BORROW(context, vectors, n * n));
    LF_STEP(LF_BORROW(context, beside, n));
    LF_STEP(LF_BORROW(context, work, reals));
    LF_STEP(LF_BORROW(context, integer_work, integers));
    memcpy(beside, off_diagonal, (size_t)(n - 1) * sizeof *beside);
    const lapack_int info = LAPACKE_dstevd_work(LAPACK_COL_MAJOR, 'V', n, diagonal, beside, vectors, n, work,
                                                reals, integer_work, integers);
    for (int i = 0; i < n; i++) {
        first[i] = vectors[i * n];
        last[i] = vectors[i * n + n - 1];
    }
    return lf_leave(&frame, expect_success(context, "dstevd", info));
}

lf_status lf_tridiagonal_eigenpairs(lf_context *context, int size, double *diagonal,
                                    const double *off_diagonal, double *first, double *last)
{
    const size_t bytes = (size_t)size * sizeof *diagonal;
    if (!context->info.rank)
        LF_TRY(solve_tridiagonal(context, size, diagonal, off_diagonal, first, last));
    LF_TRY(share(context, diagonal, bytes));
    LF_TRY(share(context, first, bytes));
    return share(context, last, bytes);
}
