#include "runtime/kernel/bind.h"

#include "runtime/field/layout.h"
#include "runtime/kernel/args.h"
#include "runtime/kernel/arrays.h"
#include "runtime/kernel/axis.h"
#include "runtime/kernel/kernel.h"

#include <inttypes.h>
#include <string.h>

static lf_status check_field(const lf_kernel *kernel, const lf_parameter *p, const lf_field *field,
                             lf_parity parity)
{
    lf_context *context = kernel->lattice->context;
    if (!field)
        return LF_REFUSE(context, "the field \"%s\" is NULL", p->name);
    if (field->lattice != kernel->lattice)
        return LF_REFUSE(context, "the field \"%s\" belongs to another lattice", p->name);
    if (lf_field_is_remote(field))
        return LF_REFUSE(context, "the field \"%s\" is in host memory; copy it to a field on the device",
                         p->name);
    if (!lf_storage_equal(&field->params, &p->field))
        return LF_REFUSE(context, "the field \"%s\" holds %s, but this variant takes %s", p->name,
                         lf_storage_describe(&field->params).text, lf_storage_describe(&p->field).text);
    const int *halo = field->lattice->part.halo;
    for (int mu = 0; mu < 4; mu++)
        if (halo[mu] && halo[mu] < p->reach)
            return LF_REFUSE(context,
                             "the field \"%s\" is read %d sites away, but its halo along %c is %d deep",
                             p->name, p->reach, "xyzt"[mu], halo[mu]);
    if (p->adds && lf_lattice_is_extended(field->lattice))
        return LF_REFUSE(context, "the field \"%s\" is added to, which an extended one cannot be", p->name);
    if (lf_parameter_needs_one_parity(p) && parity == LF_BOTH)
        return LF_REFUSE(
            context, "the field \"%s\" is updated from neighbouring sites, so launch on one parity at a time",
            p->name);
    const int lacking = (int)(lf_parameter_parity(p, parity) & ~field->params.parity);
    if (lacking)
        return LF_REFUSE(context, "the field \"%s\" has no %s sites", p->name,
                         lf_vocabulary_name(&lf_parities, lacking));
    return LF_OK;
}

/* If they have no parity in common, the first one decides, and check_field() refuses another. */
static lf_parity parity_of_fields(const lf_call *call, const lf_descriptor *d)
{
    lf_parity common = LF_BOTH;
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++) {
        const lf_field *field = call->by_slot[i].as.field;
        const lf_parity served =
            field ? lf_parameter_parity(&d->slots[i].parameter, field->params.parity) : LF_BOTH;
        common = common & served ? (lf_parity)(common & served) : common;
    }
    return common;
}

/* Sets in the caller's memory, and views of members, may meet at other vectors than their first. Whoever
 * makes a list answers for its fields. */
static bool meet_at_different_members(const lf_call *call, const lf_descriptor *d, int i, int j)
{
    const lf_field *a = call->by_slot[i].as.field, *b = call->by_slot[j].as.field;
    const bool stay =
        d->slots[i].parameter.sites == LF_SITES_SAME && d->slots[j].parameter.sites == LF_SITES_SAME;
    return i != j && (a->params.count > 1 || b->params.count > 1) && !a->list && !b->list &&
           lf_members_cross(a, b, stay ? call->parity : LF_BOTH);
}

static lf_status check_aliases(const lf_call *call, lf_context *context, const lf_descriptor *d,
                               lf_parity parity)
{
    const int fields = lf_descriptor_count(d, LF_ARG_FIELD);
    for (int i = 0; i < fields; i++)
        for (int j = 0; j < fields && d->slots[i].parameter.writes; j++) {
            const lf_parameter *written = &d->slots[i].parameter, *other = &d->slots[j].parameter;
            const lf_overlap overlap =
                i == j ? LF_DISJOINT
                       : lf_fields_overlap(call->by_slot[i].as.field, lf_parameter_parity(written, parity),
                                           call->by_slot[j].as.field, lf_parameter_parity(other, parity));
            const char *hazard = overlap == LF_ENTANGLED ? "holds the same memory in another arrangement"
                                 : overlap               ? lf_slots_hazard(d, &d->slots[i], &d->slots[j])
                                                         : NULL;
            if (hazard)
                return LF_REFUSE(
                    context,
                    "\"%s\" and \"%s\" must be different fields, as the first is written while the second %s",
                    written->name, other->name, hazard);
            if (meet_at_different_members(call, d, i, j))
                return LF_REFUSE(context, "the sets \"%s\" and \"%s\" share memory at different members",
                                 written->name, other->name);
        }
    return LF_OK;
}

void lf_call_select(lf_call *call, lf_site_list sites)
{
    lf_geometry *g = &call->packed.geometry;
    g->list = sites.entries;
    g->span = sites.count / call->slices;
    g->tiles = (g->span + LF_TILE - 1) / LF_TILE * (unsigned)g->parities;
}

static void set_geometry(lf_call *call, const lf_kernel *kernel, lf_parity parity)
{
    const lf_part *part = &kernel->lattice->part;
    lf_geometry *g = &call->packed.geometry;
    call->slices = kernel->asked.variant.per_slice ? (unsigned)(part->extent[3] - 2 * part->halo[3]) : 1;
    memcpy(g->extent, part->extent, sizeof g->extent);
    memcpy(g->origin, part->origin, sizeof g->origin);
    memcpy(g->whole, kernel->lattice->shape.dims, sizeof g->whole);
    g->divided = part->divided;
    call->parity = parity;
    g->first_parity = parity == LF_ODD;
    g->parities = lf_parity_count(parity);
    /* Without fields, threads take the place of sites, and work together in whole warps. */
    const unsigned multiple = lf_descriptor_count(&kernel->asked, LF_ARG_FIELD) ? 1 : LF_TILE;
    lf_call_select(call,
                   (lf_site_list){NULL, ((unsigned)(part->sites / 2) + multiple - 1) / multiple * multiple});
}

void lf_call_set_ghosts(lf_call *call, const lf_kernel *kernel, int slot, const lf_field *ghosts)
{
    memcpy(call->packed.rest + (size_t)slot * sizeof(lf_view) + offsetof(lf_view, ghosts), ghosts->arrays,
           sizeof(char *));
    if (lf_descriptor_has_axis(&kernel->asked))
        lf_axis_set(call, slot)->ghost_pitch = (unsigned)(ghosts->layout.bytes / LF_TILE);
}

void lf_call_redirect(lf_call *call, const lf_kernel *kernel, const lf_field *field, const lf_field *stand_in)
{
    const lf_view view = lf_field_view(stand_in);
    for (int i = 0; i < lf_descriptor_count(&kernel->asked, LF_ARG_FIELD); i++) {
        if (call->by_slot[i].as.field != field)
            continue;
        memcpy(call->packed.rest + (size_t)i * sizeof view, &view, offsetof(lf_view, ghosts));
        if (lf_descriptor_has_axis(&kernel->asked))
            lf_axis_set(call, i)->pitch = 0;
    }
}

lf_status lf_scalar_check(lf_context *context, const lf_parameter *p, const lf_arg *arg)
{
    if (p->kind == LF_ARG_INTEGER && (arg->as.integer < p->low || arg->as.integer > p->top))
        return LF_REFUSE(context, "\"%s\" is %" PRId64 "; allowed: %" PRId64 " to %" PRId64, p->name,
                         arg->as.integer, p->low, p->top);
    if (arg->kind == LF_ARG_REAL && p->low < p->top &&
        !(arg->as.real >= (double)p->low && arg->as.real <= (double)p->top))
        return LF_REFUSE(context, "\"%s\" is %g; allowed: %" PRId64 " to %" PRId64, p->name, arg->as.real,
                         p->low, p->top);
    return LF_OK;
}

/* A user's array covers all time, and a built-in kernel counts slices from its own part's first. */
static size_t slices_before(const lf_kernel *kernel, const lf_parameter *p)
{
    return p->per_slice && !kernel->asked.definition
               ? (size_t)(kernel->lattice->part.origin[3] * lf_parameter_parts(p))
               : 0;
}

void lf_call_set_address(lf_call *call, const lf_kernel *kernel, int slot, const double *address)
{
    const lf_descriptor *d = &kernel->asked;
    size_t offset = 0;
    for (int i = 0; i < slot; i++)
        offset += d->slots[i].parameter.kind == LF_ARG_FIELD
                      ? sizeof(lf_view)
                      : lf_arg_doubles(&call->by_slot[i]) * sizeof(double);
    address += slices_before(kernel, &d->slots[slot].parameter);
    memcpy(call->packed.rest + offset, &address, sizeof address);
}

/* For an argument that has its values in memory, on the device or the host. */
static lf_status bind_array(lf_call *call, const lf_kernel *kernel, int slot)
{
    const lf_lattice *lattice = kernel->lattice;
    const lf_parameter *p = &kernel->asked.slots[slot].parameter;
    const size_t count = lf_axis_values(call, kernel, &kernel->asked.slots[slot]);
    lf_arg *arg = &call->by_slot[slot];
    const bool is_on_host = lf_arg_is_host_array(arg), is_users = is_on_host || arg->as.device.owner;
    LF_TRY(is_on_host ? lf_host_array_check(lattice->context, p, arg, count)
                      : lf_arg_check_room(lattice->context, arg, count));
    if (p->per_slice && is_users && lf_lattice_is_extended(lattice))
        return LF_REFUSE(lattice->context, "on an extended lattice, \"%s\" cannot differ between time slices",
                         arg->name);
    call->packed.geometry.on_device |= 1ULL << slot;
    call->has_device_results |= lf_is_result(p->kind);
    call->has_host_arrays |= is_on_host;
    if (is_on_host)
        arg->as.array.count = count;
    else if (is_users)
        arg->as.device.address += slices_before(kernel, p);
    return LF_OK;
}

/* Single numbers come first, as some give the lengths of arrays. */
static lf_status bind_scalars_and_results(lf_call *call, const lf_kernel *kernel, int first)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    for (int i = first; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        const lf_arg *arg = &call->by_slot[i];
        if (lf_arg_is_host_array(arg) && (d->slots[i].is_address || (p->kind == LF_ARG_INTEGER && !p->axes)))
            return LF_REFUSE(context, "\"%s\" has no \"shape\", so it takes no array from the host", p->name);
        if (lf_arg_is_on_device(arg) || lf_arg_is_host_array(arg) || lf_is_result(p->kind))
            continue;
        if (d->slots[i].is_address && arg->as.integer)
            return LF_REFUSE(context, "\"%s\" is an address, so it takes device scalars, or 0 for none",
                             p->name);
        if (p->axes)
            return LF_REFUSE(context, "\"%s\" has a \"shape\", so it takes an array", p->name);
        LF_TRY(lf_scalar_check(context, p, arg));
    }
    for (int i = first; i < d->variant.parameter_count; i++)
        if (lf_arg_is_on_device(&call->by_slot[i]) || lf_arg_is_host_array(&call->by_slot[i]))
            LF_TRY(bind_array(call, kernel, i));
    call->sums = lf_first_sum(d, d->variant.parameter_count, call->by_slot);
    return LF_OK;
}

static lf_status bind(lf_call *call, const lf_kernel *kernel, lf_parity parity, const lf_arg *by_slot)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    const int fields = lf_descriptor_count(d, LF_ARG_FIELD);
    if ((unsigned)parity > LF_BOTH)
        return LF_REFUSE(context, "the parity is %d, which is no lf_parity", parity);
    memset(call, 0, sizeof *call);
    memcpy(call->by_slot, by_slot, (size_t)d->variant.parameter_count * sizeof *by_slot);
    parity = parity ? parity : parity_of_fields(call, d);
    if (parity == LF_BOTH && lf_descriptor_works_on_arrays(d))
        return LF_REFUSE(context, "%s works on arrays rather than sites, so launch it on one parity",
                         d->variant.kernel);
    unsigned char *next = call->packed.rest;
    for (int i = 0; i < fields; i++) {
        LF_TRY(check_field(kernel, &d->slots[i].parameter, by_slot[i].as.field, parity));
        const lf_view view = lf_field_view(by_slot[i].as.field);
        next = mempcpy(next, &view, sizeof view);
    }
    LF_TRY(lf_axis_measure(call, kernel));
    LF_TRY(bind_scalars_and_results(call, kernel, fields));
    for (int i = fields; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        const lf_arg *arg = &call->by_slot[i];
        if (lf_is_result(p->kind))
            call->wants_results |= arg->as.result != NULL;
        else
            next = mempcpy(next, &arg->as, lf_arg_doubles(arg) * sizeof(double));
    }
    call->axis_offset = (size_t)(next - call->packed.rest);
    lf_axis_pack(call, kernel);
    if (d->raw && call->by_slot[0].as.field->params.scale != call->by_slot[1].as.field->params.scale)
        return LF_REFUSE(context,
                         "the fields have different scales, so their stored numbers mean different links");
    set_geometry(call, kernel, parity);
    return check_aliases(call, context, d, parity);
}

lf_status lf_call_bind(lf_call *call, const lf_kernel *kernel, lf_parity parity, const lf_arg *by_slot)
{
    if (bind(call, kernel, parity ? parity : kernel->asked.stated_parity, by_slot))
        return lf_kernel_refuse(kernel);
    return LF_OK;
}

void lf_call_note_writes(const lf_call *call, const lf_kernel *kernel)
{
    for (int i = 0; i < kernel->asked.variant.parameter_count; i++)
        if (kernel->asked.slots[i].parameter.writes)
            lf_field_touch(call->by_slot[i].as.field);
}
