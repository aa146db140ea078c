/* Expressions on fields and sets, and the usual ones by name. */
#include "runtime/core/kernel.h"

#include <latforge/blas.h>
#include <math.h>

static lf_status check_fields_match(const lf_field *first, lf_parity parity, const lf_arg *args)
{
    lf_context *context = first->owned.context;
    for (int i = 0; args[i].kind != LF_ARG_END; i++) {
        const lf_field_params *p = args[i].kind == LF_ARG_FIELD ? lf_field_describe(args[i].as.field) : NULL;
        if (i == LF_MAX_PARAMETERS)
            return LF_REFUSE(context, "an expression takes at most %d arguments", LF_MAX_PARAMETERS);
        if (p && p->count != first->params.count)
            return LF_REFUSE(context, "the field \"%s\" has %d members, and another has %d", args[i].name,
                             p->count, first->params.count);
        if (p && !parity && p->parity != first->params.parity)
            return LF_REFUSE(context,
                             "the field \"%s\" is on other sites than the first; pass views of one parity",
                             args[i].name);
    }
    return LF_OK;
}

/* A launch checks one member of each set. Sets in the caller's memory may also meet at different members. */
static lf_status check_members_apart(const lf_kernel *kernel, lf_parity parity, const lf_arg *args)
{
    for (const lf_arg *written = args; written->kind != LF_ARG_END; written++) {
        const lf_slot *slot = lf_descriptor_slot(&kernel->asked, written->name);
        for (const lf_arg *other = args; slot && slot->parameter.writes && other->kind != LF_ARG_END; other++)
            if (written->kind == LF_ARG_FIELD && other->kind == LF_ARG_FIELD &&
                lf_members_cross(written->as.field, other->as.field, parity))
                return LF_REFUSE(kernel->lattice->context,
                                 "the sets \"%s\" and \"%s\" share memory at different members",
                                 written->name, other->name);
    }
    return LF_OK;
}

static lf_status launch_member(lf_kernel *kernel, lf_parity parity, const lf_arg *args, int member)
{
    const size_t values = kernel->asked.variant.per_slice ? (size_t)kernel->lattice->shape.dims[3] : 1;
    lf_field members[LF_MAX_FIELDS], *next = members;
    lf_arg shifted[LF_MAX_PARAMETERS + 1], *arg = shifted;
    for (; (*arg = *args).kind != LF_ARG_END; arg++, args++)
        if (arg->kind == LF_ARG_FIELD) {
            *next = lf_field_member(arg->as.field, member);
            arg->as.field = next++;
        } else if (lf_is_result(arg->kind) && arg->as.result) {
            arg->as.result += (size_t)member * values * (arg->kind == LF_ARG_COMPLEX_RESULT ? 2 : 1);
        }
    return lf_kernel_launch(kernel, parity, NULL, shifted);
}

static lf_status run(const char *expression, const char *options, lf_parity parity, const lf_arg *args)
{
    const lf_field *first = lf_args_first_field(args);
    LF_NEED_HANDLE(first);
    lf_kernel *kernel;
    LF_TRY(lf_kernel_for_args("blas", options, expression, args, &kernel));
    LF_TRY(check_fields_match(first, parity, args));
    parity = parity ? parity : first->params.parity;
    if (first->params.count == 1)
        return lf_kernel_launch(kernel, parity, NULL, args);
    LF_TRY(check_members_apart(kernel, parity, args));
    for (int member = 0; member < first->params.count; member++)
        LF_TRY(launch_member(kernel, parity, args, member));
    return LF_OK;
}

lf_status lf_blas(const char *expression, lf_parity parity, const lf_arg *args)
{
    LF_COLLECTIVE(lf_field_context(lf_args_first_field(args)), lf_blas(expression, parity, args));
    return run(expression, NULL, parity, args);
}

lf_status lf_blas_slices(const char *expression, lf_parity parity, const lf_arg *args)
{
    LF_COLLECTIVE(lf_field_context(lf_args_first_field(args)), lf_blas_slices(expression, parity, args));
    return run(expression, "slices", parity, args);
}

#define RUN(expression, ...)                                                                                 \
    lf_blas(expression, LF_PARITY_DEFAULT, (lf_arg[]){lf_arg_field("x", x), __VA_ARGS__, lf_arg_end()})

lf_status lf_axpy(double a, const lf_field *x, lf_field *y)
{
    return RUN("y += a*x", lf_arg_field("y", y), lf_arg_real("a", a));
}

lf_status lf_xpay(const lf_field *x, double a, lf_field *y)
{
    return RUN("y = x + a*y", lf_arg_field("y", y), lf_arg_real("a", a));
}

lf_status lf_axpby(double a, const lf_field *x, double b, lf_field *y)
{
    return RUN("y = a*x + b*y", lf_arg_field("y", y), lf_arg_real("a", a), lf_arg_real("b", b));
}

lf_status lf_scale(double a, lf_field *x)
{
    return RUN("x *= a", lf_arg_real("a", a));
}

lf_status lf_caxpy(lf_complex a, const lf_field *x, lf_field *y)
{
    return RUN("y += a*x", lf_arg_field("y", y), lf_arg_complex("a", a));
}

lf_status lf_caxpby(lf_complex a, const lf_field *x, lf_complex b, lf_field *y)
{
    return RUN("y = a*x + b*y", lf_arg_field("y", y), lf_arg_complex("a", a), lf_arg_complex("b", b));
}

lf_status lf_norm2(const lf_field *x, double *norm)
{
    return RUN("s = norm2(x)", lf_arg_result("s", norm));
}

lf_status lf_real_dot(const lf_field *x, const lf_field *y, double *dot)
{
    return RUN("s = redot(x, y)", lf_arg_field("y", y), lf_arg_result("s", dot));
}

lf_status lf_complex_dot(const lf_field *x, const lf_field *y, lf_complex *dot)
{
    return RUN("s = cdot(x, y)", lf_arg_field("y", y), lf_arg_complex_result("s", dot));
}

lf_status lf_max(const lf_field *x, double *largest)
{
    return RUN("s = max(x)", lf_arg_result("s", largest));
}

lf_status lf_heavy_quark_residual(const lf_field *x, const lf_field *r, double *residual)
{
    LF_NEED_HANDLE(x);
    LF_TRY(RUN("s = heavy_quark(x, r)", lf_arg_field("r", r), lf_arg_result("s", residual)));
    const double sites = (double)x->lattice->volume / 2 * lf_parity_count(x->params.parity);
    for (int member = 0; residual && member < x->params.count; member++)
        residual[member] = sqrt(residual[member] / sites);
    return LF_OK;
}
