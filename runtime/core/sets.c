/* Launches on the members of sets, in turn. */
#include "runtime/core/kernel.h"

static lf_status check_fields_match(const lf_field *first, lf_parity parity, const lf_arg *args)
{
    lf_context *context = first->owned.context;
    for (int i = 0; args[i].kind != LF_ARG_END; i++) {
        const lf_field_params *p = args[i].kind == LF_ARG_FIELD ? lf_field_describe(args[i].as.field) : NULL;
        if (i == LF_MAX_PARAMETERS)
            return LF_REFUSE(context, "an expression takes at most %d arguments", LF_MAX_PARAMETERS);
        if (p && p->kind == LF_SPINOR && p->count != first->params.count)
            return LF_REFUSE(context, "the field \"%s\" has %d members, and another has %d", args[i].name,
                             p->count, first->params.count);
        if (p && p->kind == LF_SPINOR && !parity && p->parity != first->params.parity)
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
        if (arg->kind == LF_ARG_FIELD && arg->as.field->params.kind == LF_SPINOR) {
            *next = lf_field_member(arg->as.field, member);
            arg->as.field = next++;
        } else if (lf_is_result(arg->kind) && arg->as.result) {
            arg->as.result += (size_t)member * values * (arg->kind == LF_ARG_COMPLEX_RESULT ? 2 : 1);
        }
    return lf_kernel_launch(kernel, parity, NULL, shifted);
}

lf_status lf_kernel_launch_sets(lf_kernel *kernel, lf_parity parity, const lf_arg *args)
{
    const lf_field *first = lf_args_first_field(args);
    LF_TRY(check_fields_match(first, parity, args));
    parity = parity ? parity : first->params.parity;
    if (first->params.count == 1)
        return lf_kernel_launch(kernel, parity, NULL, args);
    LF_TRY(check_members_apart(kernel, parity, args));
    for (int member = 0; member < first->params.count; member++)
        LF_TRY(launch_member(kernel, parity, args, member));
    return LF_OK;
}

lf_status lf_kernel_run_sets(const char *name, const char *options, const lf_arg *args)
{
    lf_kernel *kernel;
    LF_TRY(lf_kernel_from_args(name, options, args, &kernel));
    return lf_kernel_launch_sets(kernel, lf_args_first_field(args)->params.parity, args);
}
