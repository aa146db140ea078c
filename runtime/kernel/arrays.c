#include "runtime/kernel/arrays.h"

#include "runtime/core/workspace.h"
#include "runtime/kernel/args.h"
#include "runtime/kernel/bind.h"

size_t lf_array_length(const lf_parameter *p, const lf_arg *by_slot)
{
    size_t length = 1;
    for (int axis = 0; axis < p->axes; axis++)
        length *= (size_t)(p->sized_by[axis] < 0 ? p->shape[axis] : by_slot[p->sized_by[axis]].as.integer);
    return length;
}

size_t lf_first_sum(const lf_descriptor *d, int slot, const lf_arg *by_slot)
{
    if (slot < d->variant.parameter_count && !d->slots[slot].parameter.axes)
        return (size_t)d->slots[slot].sum;
    size_t first = (size_t)d->sum_count;
    for (int i = 0; d->array_sums && i < slot; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        if (lf_is_result(p->kind) && p->axes)
            first += (size_t)lf_parameter_parts(p) * lf_array_length(p, by_slot);
    }
    return first;
}

lf_status lf_host_array_check(lf_context *context, const lf_parameter *p, const lf_arg *arg, size_t count)
{
    const void *values = arg->as.array.values;
    if (!values || (arg->as.array.count != count && arg->as.array.count != LF_ANY_COUNT))
        return LF_REFUSE(context, "\"%s\" needs %zu values, but its array has %zu", p->name, count,
                         values ? arg->as.array.count : 0);
    for (size_t i = 0; p->kind != LF_ARG_COMPLEX && i < count; i++) {
        const lf_arg one = p->kind == LF_ARG_INTEGER ? lf_arg_integer(p->name, ((const int64_t *)values)[i])
                                                     : lf_arg_real(p->name, ((const double *)values)[i]);
        if (lf_scalar_check(context, p, &one))
            return LF_REFUSE(context, "at index %zu, %s", i, context->error.message);
    }
    return LF_OK;
}

lf_status lf_host_arrays_upload(lf_call *call, const lf_kernel *kernel)
{
    lf_context *context = kernel->lattice->context;
    for (int i = 0; i < kernel->asked.variant.parameter_count; i++) {
        const lf_arg *arg = &call->by_slot[i];
        if (!lf_arg_is_host_array(arg))
            continue;
        const size_t bytes = arg->as.array.count * lf_arg_doubles(arg) * sizeof(double);
        lf_block *copy;
        LF_TRY(lf_borrow_block(context, bytes, LF_DEVICE_MEMORY, &copy));
        LF_TRY(LF_DEVICE(context, copy, copy->memory, arg->as.array.values, bytes, context->stream));
        lf_call_set_address(call, kernel, i, (const double *)copy->memory);
    }
    return LF_DEVICE(context, wait, context->stream);
}
