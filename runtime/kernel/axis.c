#include "runtime/kernel/axis.h"

#include "runtime/field/layout.h"
#include "runtime/kernel/arrays.h"

static int count_in(const lf_call *call, int slot)
{
    return slot < 0 ? 1 : call->by_slot[slot].as.field->params.count;
}

lf_status lf_axis_measure(lf_call *call, const lf_kernel *kernel)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    const bool takes_only_fields = lf_descriptor_count(d, LF_ARG_FIELD) == d->variant.parameter_count;
    int along = 0;
    call->span = 1;
    for (int i = 0; i < d->variant.parameter_count && d->slots[i].parameter.kind == LF_ARG_FIELD; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        const int count = count_in(call, i);
        if (lf_slot_is_along_axis(d, &d->slots[i])) {
            const unsigned span = (unsigned)call->by_slot[i].as.field->params.span;
            call->span = along || takes_only_fields ? call->span : span;
            along = along ? along : count;
            if (count != along)
                return LF_REFUSE(context, "the field \"%s\" has %d members, and another has %d", p->name,
                                 count, along);
            if (span != call->span && !takes_only_fields)
                return LF_REFUSE(context, "the field \"%s\" has a span of %u, and another has %u", p->name,
                                 span, call->span);
        } else if (p->is_propagator && count != p->field.count) {
            return LF_REFUSE(
                context, "the propagator \"%s\" needs a vector for each of %d spins and colours, but has %d",
                p->name, p->field.count, count);
        } else if (p->has_fixed_count && count != p->field.count) {
            return LF_REFUSE(context, "the set \"%s\" needs %d vectors, but has %d", p->name, p->field.count,
                             count);
        } else if (count > (p->is_set ? LF_MAX_VECTORS : 1)) {
            return p->is_set
                       ? LF_REFUSE(context, "the set \"%s\" has %d vectors; allowed: up to %d", p->name,
                                   count, LF_MAX_VECTORS)
                       : LF_REFUSE(context, "the field \"%s\" is a set of %d; pass a view of one member",
                                   p->name, count);
        }
    }
    call->places = along ? (unsigned)along : 1;
    call->entries = call->places / call->span;
    for (int side = 0; side < 2; side++) {
        const int tile = lf_descriptor_tile(d, side), count = count_in(call, d->sides[side]);
        call->places *= tile ? (unsigned)((count + tile - 1) / tile) : 1;
        call->entries *= tile ? (size_t)count : 1;
    }
    return LF_OK;
}

static lf_axis *axis_of(lf_call *call)
{
    return (lf_axis *)(call->packed.rest + call->axis_offset);
}

lf_set *lf_axis_set(lf_call *call, int slot)
{
    return (lf_set *)(axis_of(call) + 1) + slot;
}

void lf_axis_pack(lf_call *call, const lf_kernel *kernel)
{
    if (!lf_descriptor_has_axis(&kernel->asked))
        return;
    *axis_of(call) = (lf_axis){call->places, 0, call->span, call->places / call->span};
    for (int i = 0; i < lf_descriptor_count(&kernel->asked, LF_ARG_FIELD); i++) {
        const lf_field *field = call->by_slot[i].as.field;
        *lf_axis_set(call, i) =
            (lf_set){(long long)lf_field_pitch(field), field->list, field->params.count, 0};
        /* A kernel moves all three of a spinor's addresses from vector to vector, so none may be NULL. */
        lf_view *view = (lf_view *)call->packed.rest + i;
        if (field->params.kind == LF_SPINOR && !view->array[1])
            view->array[1] = view->array[2] = view->array[0];
    }
}

void lf_axis_shorten(lf_call *call, unsigned most)
{
    if (call->places <= most)
        return;
    call->places = axis_of(call)->length = most;
    call->entries = axis_of(call)->entries = (most + call->span - 1) / call->span;
}

size_t lf_axis_values(const lf_call *call, const lf_kernel *kernel, const lf_slot *slot)
{
    const lf_descriptor *d = &kernel->asked;
    const size_t slices = (size_t)kernel->lattice->shape.dims[3];
    const size_t length = lf_array_length(&slot->parameter, call->by_slot);
    if (lf_is_result(slot->parameter.kind))
        return call->entries * length * (d->variant.per_slice ? slices : 1);
    if (slot->parameter.is_matrix)
        return (size_t)count_in(call, d->sides[0]) * (size_t)count_in(call, d->sides[1]);
    if (slot->parameter.per_slice || slot->parameter.axes)
        return length * (slot->parameter.per_slice ? slices : 1);
    return d->along_sets ? call->entries : 1;
}
