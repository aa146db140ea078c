/* Expressions on fields and sets, and the usual ones by name. */
#include "runtime/core/kernel.h"

#include <latforge/blas.h>
#include <math.h>

static lf_status run(const char *expression, const char *options, lf_parity parity, const lf_arg *args)
{
    lf_kernel *kernel;
    LF_TRY(lf_kernel_for_args("blas", options, expression, args, &kernel));
    return lf_kernel_launch_sets(kernel, parity, args);
}

lf_status lf_blas_run(const char *expression, lf_parity parity, const lf_arg *args)
{
    LF_COLLECTIVE(lf_field_context(lf_args_first_field(args)), lf_blas_run(expression, parity, args));
    return run(expression, NULL, parity, args);
}

lf_status lf_blas_run_slices(const char *expression, lf_parity parity, const lf_arg *args)
{
    LF_COLLECTIVE(lf_field_context(lf_args_first_field(args)), lf_blas_run_slices(expression, parity, args));
    return run(expression, "slices", parity, args);
}

#define RUN(expression, ...)                                                                                 \
    lf_blas_run(expression, LF_PARITY_DEFAULT, (lf_arg[]){lf_arg_field("x", x), __VA_ARGS__, lf_arg_end()})

lf_status lf_blas_axpy(double a, const lf_field *x, lf_field *y)
{
    return RUN("y += a*x", lf_arg_field("y", y), lf_arg_real("a", a));
}

lf_status lf_blas_xpay(const lf_field *x, double a, lf_field *y)
{
    return RUN("y = x + a*y", lf_arg_field("y", y), lf_arg_real("a", a));
}

lf_status lf_blas_axpby(double a, const lf_field *x, double b, lf_field *y)
{
    return RUN("y = a*x + b*y", lf_arg_field("y", y), lf_arg_real("a", a), lf_arg_real("b", b));
}

lf_status lf_blas_scale(double a, lf_field *x)
{
    return RUN("x *= a", lf_arg_real("a", a));
}

lf_status lf_blas_caxpy(lf_complex a, const lf_field *x, lf_field *y)
{
    return RUN("y += a*x", lf_arg_field("y", y), lf_arg_complex("a", a));
}

lf_status lf_blas_caxpby(lf_complex a, const lf_field *x, lf_complex b, lf_field *y)
{
    return RUN("y = a*x + b*y", lf_arg_field("y", y), lf_arg_complex("a", a), lf_arg_complex("b", b));
}

lf_status lf_blas_norm2(const lf_field *x, double *norm)
{
    return RUN("s = norm2(x)", lf_arg_result("s", norm));
}

lf_status lf_blas_real_dot(const lf_field *x, const lf_field *y, double *dot)
{
    return RUN("s = redot(x, y)", lf_arg_field("y", y), lf_arg_result("s", dot));
}

lf_status lf_blas_complex_dot(const lf_field *x, const lf_field *y, lf_complex *dot)
{
    return RUN("s = cdot(x, y)", lf_arg_field("y", y), lf_arg_complex_result("s", dot));
}

lf_status lf_blas_max(const lf_field *x, double *largest)
{
    return RUN("s = max(x)", lf_arg_result("s", largest));
}

lf_status lf_blas_heavy_quark_residual(const lf_field *x, const lf_field *r, double *residual)
{
    LF_NEED_HANDLE(x);
    LF_TRY(RUN("s = heavy_quark(x, r)", lf_arg_field("r", r), lf_arg_result("s", residual)));
    const double sites = (double)x->lattice->volume / 2 * lf_parity_count(x->params.parity);
    for (int member = 0; residual && member < x->params.count; member++)
        residual[member] = sqrt(residual[member] / sites);
    return LF_OK;
}
