#include "runtime/core/field.h"

#include "generator/storage.h"

#include <math.h>

static void finish_field(lf_owned *object)
{
    LF_DEVICE(object->context, release, ((lf_field *)object)->memory, false);
}

static lf_status complete_params(lf_context *context, lf_field_params *p, const lf_field_params *given)
{
    LF_TRY(lf_params_import(context, p, sizeof *p, given, "lf_field_params"));
    p->nc = p->nc ? p->nc : 3;
    p->ns = p->ns ? p->ns : 1;
    p->parity = p->parity ? p->parity : LF_BOTH;
    p->precision = p->precision ? p->precision : LF_DOUBLE;
    p->scale = p->scale != 0 ? p->scale : 1;
    if (!isfinite(p->scale))
        return LF_REFUSE(context, "a field's scale must be finite");
    LF_TRY(lf_storage_check(p, &context->error));
    p->reconstruct = p->reconstruct == 18 ? 0 : p->reconstruct;
    return LF_OK;
}

static void lay_out(lf_field *field)
{
    const lf_field_params *p = &field->params;
    const bool one_run = p->site_order == LF_LEXICOGRAPHIC;
    size_t sites = (size_t)field->lattice->volume / (one_run ? 1 : 2);
    if (p->order == LF_NATIVE)
        sites = (sites + LF_TILE - 1) / LF_TILE * LF_TILE;
    const size_t run = sites * lf_site_bytes(p);
    field->odd_offset = p->parity == LF_BOTH && !one_run ? run : 0;
    field->bytes = field->odd_offset + run;
    field->plane =
        p->kind == LF_LINKS ? run / 4 : sites * (size_t)(lf_record_reals(p) * lf_real_bytes(p->precision));
}

static lf_status allocate(lf_field *field)
{
    lf_context *context = field->owned.context;
    lay_out(field);
    LF_TRY(LF_DEVICE(context, allocate, field->bytes, false, &field->memory));
    LF_TRY(LF_DEVICE(context, fill, field->memory, field->params.poison ? 0xff : 0, field->bytes,
                     context->stream));
    /* The first use may be on another stream. */
    return LF_DEVICE(context, wait, context->stream);
}

lf_status lf_field_create(lf_lattice *lattice, const lf_field_params *params, lf_field **field)
{
    LF_NEED_HANDLE(lattice);
    LF_NEED(lattice->context, field);
    *field = NULL;
    lf_field_params complete;
    LF_TRY(complete_params(lattice->context, &complete, params));
    lf_field *made = lf_owned_create(lattice->context, sizeof *made, finish_field);
    if (!made)
        return LF_ERR_MEMORY;
    made->lattice = lattice;
    made->params = complete;
    const lf_status status = allocate(made);
    if (status)
        lf_owned_destroy(made);
    else
        *field = made;
    return status;
}

lf_status lf_field_create_like(const lf_field *model, lf_precision precision, lf_parity parity,
                               lf_field **field)
{
    const lf_field_params *m = &model->params;
    const lf_field_params params = {.size = sizeof params,
                                    .kind = m->kind,
                                    .nc = m->nc,
                                    .ns = m->ns,
                                    .parity = parity,
                                    .precision = precision};
    return lf_field_create(model->lattice, &params, field);
}

void lf_field_destroy(lf_field *field)
{
    lf_owned_destroy(field);
}

const lf_field_params *lf_field_describe(const lf_field *field)
{
    return field ? &field->params : NULL;
}

lf_lattice *lf_field_lattice(const lf_field *field)
{
    return field ? field->lattice : NULL;
}

size_t lf_field_reals(const lf_field *field)
{
    if (!field)
        return 0;
    const lf_field_params *p = &field->params;
    return (size_t)field->lattice->volume / 2 * (size_t)(lf_parity_count(p->parity) * lf_record_reals(p)) *
           (p->kind == LF_LINKS ? 4 : 1);
}

lf_view lf_field_view(const lf_field *field, void *memory)
{
    return (lf_view){memory, (char *)memory + field->odd_offset, field->plane, field->params.scale};
}

lf_status lf_field_expect(const lf_field *field, lf_field_kind kind, const char *caller)
{
    LF_NEED_HANDLE(field);
    if (field->params.kind == kind)
        return LF_OK;
    return LF_REFUSE(field->owned.context, "%s needs %s, but the field holds %s", caller,
                     kind == LF_LINKS ? "links" : "spinors", lf_storage_describe(&field->params).text);
}

lf_status lf_field_zero(lf_field *field)
{
    LF_NEED_HANDLE(field);
    lf_context *context = field->owned.context;
    if (field->params.reconstruct)
        return LF_REFUSE(context, "links stored as %d reals are unitary, and cannot be zero",
                         field->params.reconstruct);
    return LF_DEVICE(context, fill, field->memory, 0, field->bytes, context->stream);
}
