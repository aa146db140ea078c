#include "runtime/algebra/sets.h"

#include "runtime/field/layout.h"
#include "runtime/kernel/args.h"
#include "runtime/kernel/arrays.h"

static const lf_field *spinor_in(const lf_arg *arg)
{
    const lf_field *field = arg->kind == LF_ARG_FIELD ? arg->as.field : NULL;
    return field && field->params.kind == LF_SPINOR ? field : NULL;
}

static lf_status check_fields_match(const lf_kernel *kernel, const lf_field *first, bool needs_same_sites,
                                    const lf_arg *args)
{
    lf_context *context = kernel->lattice->context;
    for (int i = 0; i < kernel->asked.variant.parameter_count; i++) {
        const lf_field_params *p = lf_field_describe(spinor_in(&args[i]));
        if (p && p->count != first->params.count)
            return LF_REFUSE(context, "the field \"%s\" has %d members, and another has %d", args[i].name,
                             p->count, first->params.count);
        if (p && needs_same_sites && p->parity != first->params.parity)
            return LF_REFUSE(context,
                             "the field \"%s\" is on other sites than the first; pass views of one parity",
                             args[i].name);
    }
    return LF_OK;
}

/* A launch checks one member of each set. Sets in the caller's memory may also meet at different members. */
static lf_status check_members_apart(const lf_kernel *kernel, lf_parity parity, const lf_arg *args)
{
    const int fields = lf_descriptor_count(&kernel->asked, LF_ARG_FIELD);
    for (int i = 0; i < fields; i++)
        for (int j = 0; kernel->asked.slots[i].parameter.writes && j < fields; j++)
            if (spinor_in(&args[i]) && spinor_in(&args[j]) &&
                lf_members_cross(args[i].as.field, args[j].as.field, parity))
                return LF_REFUSE(kernel->lattice->context,
                                 "the sets \"%s\" and \"%s\" share memory at different members", args[i].name,
                                 args[j].name);
    return LF_OK;
}

static lf_status launch_member(lf_kernel *kernel, const lf_arg *args, lf_launch_site where, int member)
{
    const size_t values = kernel->asked.variant.per_slice ? (size_t)kernel->lattice->shape.dims[3] : 1;
    lf_field members[LF_MAX_FIELDS];
    lf_arg own[LF_MAX_PARAMETERS];
    for (int i = 0; i < kernel->asked.variant.parameter_count; i++) {
        const lf_parameter *p = &kernel->asked.slots[i].parameter;
        own[i] = args[i];
        if (spinor_in(&args[i])) {
            members[i] = lf_field_member(args[i].as.field, member);
            own[i].as.field = &members[i];
        } else if (lf_is_result(lf_arg_parameter_kind(&args[i])) && args[i].as.result) {
            own[i].as.result += (size_t)member * values * lf_array_length(p, args) * lf_arg_doubles(&args[i]);
        } else if (lf_arg_is_on_device(&args[i]) && args[i].as.device.address && !p->per_slice && !p->axes) {
            own[i].as.device.address += (size_t)member * lf_arg_doubles(&args[i]);
        }
    }
    return lf_launch(kernel, own, where);
}

lf_status lf_launch_sets(lf_kernel *kernel, const lf_arg *by_slot, lf_launch_site where)
{
    const lf_field *first = spinor_in(by_slot);
    if (!first || lf_descriptor_has_sides(&kernel->asked) || kernel->asked.has_fixed_sets)
        return lf_launch(kernel, by_slot, where);
    const bool follows_fields = !where.parity && *kernel->asked.expression;
    LF_TRY(check_fields_match(kernel, first, follows_fields, by_slot));
    where.parity = follows_fields ? first->params.parity : where.parity;
    /* Kernels that were built ahead, for a machine without a compiler, may be for single fields only. */
    const bool runs_along =
        kernel->asked.variant.takes_sets && !*kernel->lattice->context->why_no_jit.message;
    if (first->params.count == 1 || runs_along ||
        (first->params.span > 1 && kernel->asked.variant.takes_sets))
        return lf_launch(kernel, by_slot, where);
    LF_TRY(check_members_apart(kernel, where.parity ? where.parity : first->params.parity, by_slot));
    for (int member = 0; member < first->params.count; member++)
        LF_TRY(launch_member(kernel, by_slot, where, member));
    return LF_OK;
}
