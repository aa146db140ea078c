/* Expressions on fields and sets, and the usual ones by name. */
#include "launchers.h"
#include "runtime/algebra/sets.h"
#include "runtime/core/frame.h"
#include "runtime/field/layout.h"
#include "runtime/kernel/args.h"
#include "runtime/kernel/kernel.h"
#include "runtime/kernel/named.h"

#include <latforge/blas.h>
#include <math.h>

static lf_status run(const char *expression, const char *options, lf_parity parity, const lf_arg *args)
{
    lf_kernel *kernel;
    LF_TRY(lf_kernel_for_args("blas", options, expression, args, &kernel));
    lf_arg by_slot[LF_MAX_PARAMETERS];
    if (lf_args_sort(kernel, args, by_slot))
        return lf_kernel_refuse(kernel);
    return lf_launch_sets(kernel, by_slot, lf_on(parity));
}

lf_status lf_blas_run(const char *expression, lf_parity parity, const lf_arg *args)
{
    lf_frame frame = lf_enter(lf_field_context(lf_args_first_field(args)), __func__);
    return lf_leave(&frame, run(expression, NULL, parity, args));
}

lf_status lf_blas_run_slices(const char *expression, lf_parity parity, const lf_arg *args)
{
    lf_frame frame = lf_enter(lf_field_context(lf_args_first_field(args)), __func__);
    return lf_leave(&frame, run(expression, "slices", parity, args));
}

static lf_status run_named(const lf_kernel_type *type, const void *args, const char *call)
{
    lf_frame frame = lf_enter(lf_field_context(lf_typed_first_field(type, args)), call);
    return lf_leave(&frame, lf_launch_typed(type, args, lf_on(LF_PARITY_DEFAULT)));
}

/* Every named operation has a field x. */
#define RUN(name, ...) run_named(&lf_##name##_type, &(lf_##name##_args){.x = x, __VA_ARGS__}, __func__)

lf_status lf_blas_axpy(double a, const lf_field *x, lf_field *y)
{
    return RUN(axpy, .y = y, .a = a);
}

lf_status lf_blas_xpay(const lf_field *x, double a, lf_field *y)
{
    return RUN(xpay, .y = y, .a = a);
}

lf_status lf_blas_axpby(double a, const lf_field *x, double b, lf_field *y)
{
    return RUN(axpby, .y = y, .a = a, .b = b);
}

lf_status lf_blas_scale(double a, lf_field *x)
{
    return RUN(scale, .a = a);
}

lf_status lf_blas_caxpy(lf_complex a, const lf_field *x, lf_field *y)
{
    return RUN(caxpy, .y = y, .a = a);
}

lf_status lf_blas_caxpby(lf_complex a, const lf_field *x, lf_complex b, lf_field *y)
{
    return RUN(caxpby, .y = y, .a = a, .b = b);
}

lf_status lf_blas_norm2(const lf_field *x, double *norm)
{
    return RUN(norm2, .s = norm);
}

lf_status lf_blas_real_dot(const lf_field *x, const lf_field *y, double *dot)
{
    return RUN(real_dot, .y = y, .s = dot);
}

lf_status lf_blas_complex_dot(const lf_field *x, const lf_field *y, lf_complex *dot)
{
    return RUN(complex_dot, .y = y, .s = dot);
}

lf_status lf_blas_max(const lf_field *x, double *largest)
{
    return RUN(max, .s = largest);
}

lf_status lf_blas_heavy_quark_residual(const lf_field *x, const lf_field *r, double *residual)
{
    LF_TRY(RUN(heavy_quark, .r = r, .s = residual));
    const double sites = (double)x->lattice->volume / 2 * lf_parity_count(x->params.parity) * x->params.span;
    for (int vector = 0; residual && vector < lf_field_vectors(x); vector++)
        residual[vector] = sqrt(residual[vector] / sites);
    return LF_OK;
}
