#include "runtime/kernel/bind.h"

#include "runtime/field/layout.h"
#include "runtime/kernel/args.h"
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
    if (field->params.count > 1)
        return LF_REFUSE(context, "the field \"%s\" is a set of %d; pass a view of one member", p->name,
                         field->params.count);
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

/* Sites run in no fixed order, so none may read or write what another writes. */
static const char *alias_hazard(const lf_descriptor *d, const lf_slot *written, const lf_slot *other,
                                lf_overlap overlap)
{
    if (overlap == LF_ENTANGLED)
        return "holds the same memory in another arrangement";
    if (other->parameter.writes)
        return "is too";
    if (other->parameter.reach)
        return "is read from neighbouring sites";
    for (int i = 0; d->definition && !d->pointwise && i < d->variant.form_count; i++)
        if (d->forms[i].roles > 1)
            return "may be read by another of the site's threads";
    return other->last_read > written->first_write ? "is still to be read" : NULL;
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
            const char *hazard = overlap ? alias_hazard(d, &d->slots[i], &d->slots[j], overlap) : NULL;
            if (hazard)
                return LF_REFUSE(
                    context,
                    "\"%s\" and \"%s\" must be different fields, as the first is written while the second %s",
                    written->name, other->name, hazard);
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
    lf_call_select(call, (lf_site_list){NULL, (unsigned)(part->sites / 2)});
}

void lf_call_set_ghosts(lf_call *call, int slot, char *ghosts)
{
    memcpy(call->packed.rest + (size_t)slot * sizeof(lf_view) + offsetof(lf_view, ghosts), &ghosts,
           sizeof ghosts);
}

void lf_call_redirect(lf_call *call, const lf_kernel *kernel, const lf_field *field, const lf_field *stand_in)
{
    const lf_view view = lf_field_view(stand_in);
    for (int i = 0; i < lf_descriptor_count(&kernel->asked, LF_ARG_FIELD); i++)
        if (call->by_slot[i].as.field == field)
            memcpy(call->packed.rest + (size_t)i * sizeof view, &view, offsetof(lf_view, ghosts));
}

static lf_status bind(lf_call *call, const lf_kernel *kernel, lf_parity parity, const lf_arg *by_slot)
{
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    if ((unsigned)parity > LF_BOTH)
        return LF_REFUSE(context, "the parity is %d, which is no lf_parity", parity);
    memset(call, 0, sizeof *call);
    memcpy(call->by_slot, by_slot, (size_t)d->variant.parameter_count * sizeof *by_slot);
    parity = parity ? parity : parity_of_fields(call, d);
    unsigned char *next = call->packed.rest;
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        const lf_arg *arg = &call->by_slot[i];
        call->wants_results |= lf_is_result(arg->kind) && arg->as.result;
        call->packed.geometry.on_device |= (unsigned long long)(lf_arg_parameter_kind(arg) != arg->kind) << i;
        if (p->kind == LF_ARG_INTEGER && (arg->as.integer < p->low || arg->as.integer > p->top))
            return LF_REFUSE(context, "\"%s\" is %" PRId64 "; allowed: %" PRId64 " to %" PRId64, p->name,
                             arg->as.integer, p->low, p->top);
        if (arg->kind == LF_ARG_REAL && p->low < p->top &&
            !(arg->as.real >= (double)p->low && arg->as.real <= (double)p->top))
            return LF_REFUSE(context, "\"%s\" is %g; allowed: %" PRId64 " to %" PRId64, p->name, arg->as.real,
                             p->low, p->top);
        if (p->kind == LF_ARG_FIELD) {
            LF_TRY(check_field(kernel, p, arg->as.field, parity));
            const lf_view view = lf_field_view(arg->as.field);
            next = mempcpy(next, &view, sizeof view);
        } else if (!lf_is_result(p->kind)) {
            next = mempcpy(next, &arg->as, p->kind == LF_ARG_COMPLEX ? sizeof(lf_complex) : sizeof(double));
        }
    }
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
