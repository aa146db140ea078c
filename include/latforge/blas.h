/* Vector updates and sums on fields of any mix of formats. docs/blas.md has the expression language. The
 * fields of a call are all spinors, or all of another kind, such as links. Blocks take only spinors.
 *
 * Work is queued on the context's stream, and calls that give a sum wait for it. Given sets, a call acts
 * on all their members in one launch, and each result is an array over members.
 *
 * All calls are collective. Ranks that differ in an expression, a parity, a scalar or a block's coefficient
 * get LF_ERR_RANKS, and what the call wrote is then worthless. */
#ifndef LATFORGE_BLAS_H
#define LATFORGE_BLAS_H

#include <latforge/kernel.h>

LF_BEGIN_DECLS

/* Runs `expression` as one kernel. Each name is what its argument makes it. With LF_PARITY_DEFAULT all fields
 * must have the same sites. In the second, each result is an array over time slices. */
LF_API lf_status lf_blas_run(const char *expression, lf_parity parity, const lf_arg *args);
LF_API lf_status lf_blas_run_slices(const char *expression, lf_parity parity, const lf_arg *args);

/* y += a x;  y = x + a y;  y = a x + b y;  x *= a */
LF_API lf_status lf_blas_axpy(double a, const lf_field *x, lf_field *y);
LF_API lf_status lf_blas_xpay(const lf_field *x, double a, lf_field *y);
LF_API lf_status lf_blas_axpby(double a, const lf_field *x, double b, lf_field *y);
LF_API lf_status lf_blas_scale(double a, lf_field *x);
LF_API lf_status lf_blas_caxpy(lf_complex a, const lf_field *x, lf_field *y);
LF_API lf_status lf_blas_caxpby(lf_complex a, const lf_field *x, lf_complex b, lf_field *y);

/* |x|^2;  Re x^+ y;  x^+ y;  the largest real or imaginary part */
LF_API lf_status lf_blas_norm2(const lf_field *x, double *norm);
LF_API lf_status lf_blas_real_dot(const lf_field *x, const lf_field *y, double *dot);
LF_API lf_status lf_blas_complex_dot(const lf_field *x, const lf_field *y, lf_complex *dot);
LF_API lf_status lf_blas_max(const lf_field *x, double *largest);

/* The root of the mean over sites of |r|^2 / |x|^2, a site where x is zero counting as 1. */
LF_API lf_status lf_blas_heavy_quark_residual(const lf_field *x, const lf_field *r, double *residual);

/* In a block, `x` and `y` list fields, a set standing for its members in turn: N and M vectors in all, up to
 * 32,768 each. A call is one launch if all x have one format, and all y. */

/* y_j += sum_i a[i M + j] x_i. No y may share memory with another vector. A refusal leaves every y as it was.
 */
LF_API lf_status lf_blas_block_caxpy(const lf_complex *a, lf_field *const *x, int x_count, lf_field *const *y,
                                     int y_count);

/* dots[i M + j] = x_i^+ y_j, with the same bits on any grid of ranks, and whatever else is in the block. */
LF_API lf_status lf_blas_block_dot(lf_complex *dots, lf_field *const *x, int x_count, lf_field *const *y,
                                   int y_count);

/* y_j += factor sum_i a[i M + j] x_i, where `a` starts with N M complex numbers. All x must have one format,
 * and all y. */
LF_API lf_status lf_blas_block_caxpy_on_device(double factor, const lf_scalars *a, lf_field *const *x,
                                               int x_count, lf_field *const *y, int y_count);

/* lf_blas_block_dot() into the first N M complex numbers of `dots`, which one rank does not wait for. All x
 * must have one format, and all y. */
LF_API lf_status lf_blas_block_dot_on_device(lf_scalars *dots, lf_field *const *x, int x_count,
                                             lf_field *const *y, int y_count);

LF_END_DECLS
#endif
