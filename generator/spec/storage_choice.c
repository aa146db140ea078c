#include "generator/spec/storage_choice.h"

#include "generator/base/keys.h"

#include <string.h>

static bool array_has(const json_t *array, const char *name, int number)
{
    size_t i;
    const json_t *item;
    json_array_foreach (array, i, item)
        if (name ? strcmp(json_string_value(item), name) == 0 : json_integer_value(item) == number)
            return true;
    return false;
}

/* What this kernel, as opposed to storage in general, allows for the field. */
static lf_status check_against_signature(const lf_storage_chooser *c, const json_t *entry,
                                         const lf_field_params *field)
{
    const char *precision = lf_vocabulary_name(&lf_precisions, field->precision);
    const json_t *precisions = json_object_get(c->signature, "precisions");
    const json_t *reconstructs = json_object_get(entry, "reconstruct"), *item;
    lf_text allowed = {0};
    size_t i;
    lf_status status = LF_OK;
    if (precisions && !array_has(precisions, precision, 0)) {
        json_array_foreach (precisions, i, item)
            lf_text_print(&allowed, "%s\"%s\"", i ? ", " : "", json_string_value(item));
        status = LF_BAD_KEY(c->error, "precision", "\"precision\" is \"%s\"; allowed in %s: %s", precision,
                            c->d->variant.kernel, lf_text_string(&allowed));
    } else if (field->reconstruct && entry && !array_has(reconstructs, NULL, field->reconstruct)) {
        json_array_foreach (reconstructs, i, item)
            lf_text_print(&allowed, ", %d", (int)json_integer_value(item));
        status = LF_BAD_KEY(c->error, "reconstruct", "\"reconstruct\" is %d; allowed here: \"none\", 18%s",
                            field->reconstruct, lf_text_string(&allowed));
    }
    status = allowed.failed ? LF_NO_MEMORY(c->error) : status;
    lf_text_free(&allowed);
    return status;
}

/* A spec may repeat a field's Nc or Ns, but chooses it only where the signature says "any". The formats of a
 * struct may come from fields that do not fit, which the launch then refuses. */
static lf_status read_size(const lf_storage_chooser *c, json_t *own, const char *key, bool is_free, int *size)
{
    int given = *size;
    LF_TRY(lf_key_count(own, key, &given, c->error));
    if (is_free)
        *size = given;
    else if (given != *size && !c->has_formats)
        return LF_BAD_KEY(c->error, key,
                          "\"%s\" is %d, but the kernel needs %d here; a field chooses its own only if its "
                          "signature says \"%s\": \"any\"",
                          key, given, *size, key);
    return LF_OK;
}

static lf_status read_storage(const lf_storage_chooser *c, const json_t *entry, lf_slot *slot)
{
    lf_field_params *field = &slot->parameter.field;
    const lf_field_params shape = *field;
    const lf_field_kind kind = field->kind;
    const lf_names keys = lf_storage_keys();
    json_t *own;
    LF_TRY(lf_key_object(json_object_get(c->choice, "fields"), slot->group, &keys, "key", &own, c->error));
    *field = c->common;
    field->kind = kind;
    field->nc = shape.nc;
    field->ns = shape.ns;
    field->scale = 1;
    if (slot->is_adjoint)
        field->nc = c->d->variant.nc * c->d->variant.nc / 2;
    LF_TRY(read_size(c, own, "nc", slot->any_nc, &field->nc));
    LF_TRY(read_size(c, own, "ns", slot->any_ns, &field->ns));
    const bool has_other_shape = lf_slot_has_other_shape(c->d, slot);
    slot->compressible &= !has_other_shape;
    if (kind != LF_SPINOR || (has_other_shape && field->ns != 4))
        field->basis = LF_DEGRAND_ROSSI;
    if (!slot->compressible)
        field->reconstruct = 0;
    if (lf_is_list_of_reals(kind) && field->precision >= LF_HALF)
        field->precision = LF_SINGLE;
    if (!lf_order_suits(field->order, kind)) {
        field->order = LF_NATIVE;
        field->site_order = LF_EVEN_ODD;
    }
    const char *declared = json_string_value(json_object_get(entry, "kind"));
    const bool needs_counts = declared && strcmp(declared, "counts") == 0;
    if (needs_counts)
        *field = (lf_field_params){.size = sizeof *field,
                                   .nc = field->nc,
                                   .ns = field->ns,
                                   .parity = LF_BOTH,
                                   .basis = field->basis,
                                   .precision = field->precision == LF_DOUBLE ? LF_DOUBLE : LF_SINGLE,
                                   .order = LF_COUNTS,
                                   .scale = 1};
    if (slot->is_adjoint) {
        field->order = LF_FLOAT2;
        field->site_order = LF_LEXICOGRAPHIC;
    }
    LF_TRY(lf_key_storage(own, field, c->error));
    LF_TRY(lf_storage_check(field, c->error));
    if (needs_counts ? field->order != LF_COUNTS
                     : field->order == LF_COUNTS && (slot->parameter.reach || c->d->raw))
        return LF_BAD_KEY(c->error, "order", "\"order\" %s be \"counts\" here",
                          needs_counts ? "must" : "cannot");
    if (slot->is_adjoint && (field->order != LF_FLOAT2 || field->site_order != LF_LEXICOGRAPHIC))
        return LF_BAD_KEY(c->error, "order", "\"order\" must be \"float2\" here, with lexicographic sites");
    if (field->reconstruct == 18)
        field->reconstruct = 0;
    if (slot->parameter.is_propagator && field->order == LF_COUNTS)
        return LF_BAD_KEY(c->error, "order", "\"order\" cannot be \"counts\" here");
    if (has_other_shape && (field->reconstruct || field->order == LF_COUNTS))
        return LF_BAD_KEY(c->error, field->reconstruct ? "reconstruct" : "order",
                          "only a field with the kernel's own nc and ns can be compressed, or hold counts");
    if (!entry && slot->parameter.writes && lf_is_scaled(field))
        return LF_BAD_KEY(
            c->error, field->reconstruct ? "reconstruct" : "precision",
            "an expression assigns links and matrices only whole, in double or single precision; "
            "a copy converts them");
    return check_against_signature(c, entry, field);
}

static lf_status blame_field(const lf_storage_chooser *c, const lf_slot *slot, lf_status status)
{
    if (!status || status == LF_ERR_MEMORY)
        return status;
    snprintf(c->error->field, sizeof c->error->field, "%s", slot->group);
    return LF_FAIL(c->error, LF_ERR_SPEC, "field %s: %s", slot->parameter.name, c->error->message);
}

lf_status lf_storage_choose(const lf_storage_chooser *c, const json_t *entry, lf_slot *slot)
{
    return blame_field(c, slot, read_storage(c, entry, slot));
}

lf_status lf_storage_check_shape(const lf_storage_chooser *c, const lf_slot *slot)
{
    lf_field_params plain = slot->parameter.field;
    plain.precision = LF_DOUBLE;
    plain.parity = LF_BOTH;
    return slot->has_own_shape ? blame_field(c, slot, lf_storage_check(&plain, c->error)) : LF_OK;
}

static lf_status check_one_basis(const lf_storage_chooser *c)
{
    const lf_parameter *first = NULL;
    for (int i = 0; i < lf_descriptor_count(c->d, LF_ARG_FIELD); i++) {
        const lf_parameter *p = &c->d->slots[i].parameter;
        if (p->field.ns != 4)
            continue;
        if (first && p->field.basis != first->field.basis)
            return LF_BAD_KEY(
                c->error, "basis",
                "\"basis\" differs between the fields %s and %s; copy one into the other's basis first",
                first->name, p->name);
        first = first ? first : p;
    }
    return LF_OK;
}

/* Stored numbers keep their meaning only between fields that differ in nothing but their order. */
static lf_status check_raw(const lf_storage_chooser *c)
{
    const lf_field_params *first = &c->d->slots->parameter.field;
    for (int i = 0; i < lf_descriptor_count(c->d, LF_ARG_FIELD); i++) {
        const lf_field_params *f = &c->d->slots[i].parameter.field;
        if (f->precision != first->precision || f->reconstruct != first->reconstruct || f->phases ||
            f->boundary_sign || lf_is_anisotropic(f))
            return LF_BAD_KEY(
                c->error, "fields",
                "\"fields\" of %s may differ only in their order, and carry no weights; a copy converts",
                c->d->variant.kernel);
    }
    return LF_OK;
}

static lf_status refuse_unused(const lf_storage_chooser *c, const char *key, const char *allowed)
{
    return lf_key_refuse(key, json_object_get(c->choice, key), allowed, c->error);
}

/* A key that no field took would otherwise be ignored in silence. */
static lf_status check_keys_were_used(const lf_storage_chooser *c)
{
    const lf_variant *v = &c->d->variant;
    bool ordered = false, compressed = false, has_spin = false, has_basis = false;
    for (int i = 0; i < lf_descriptor_count(c->d, LF_ARG_FIELD); i++) {
        const lf_slot *slot = &c->d->slots[i];
        ordered |= !slot->is_adjoint && lf_order_suits(c->common.order, slot->parameter.field.kind);
        compressed |= slot->compressible;
        has_basis |= slot->parameter.field.ns == 4;
        has_spin |= slot->parameter.field.kind == LF_SPINOR && !slot->is_adjoint;
    }
    if (!ordered && c->common.order)
        return refuse_unused(c, "order",
                             lf_orders_of(has_spin ? LF_SPINOR : c->d->slots->parameter.field.kind));
    if (!has_basis && c->common.basis)
        return refuse_unused(c, "basis", "nothing, as this kernel has no spinors with four spins");
    if (!compressed && c->common.reconstruct && !(c->common.reconstruct == 18 && v->nc == 3))
        return refuse_unused(c, "reconstruct", "\"none\", as this kernel compresses no field");
    if (!has_spin && v->ns != 1)
        return refuse_unused(c, "ns", "1, as this kernel has no spinors");
    return LF_OK;
}

lf_status lf_storage_check_choices(const lf_storage_chooser *c, bool changes_basis)
{
    LF_TRY(check_keys_were_used(c));
    if (!changes_basis)
        LF_TRY(check_one_basis(c));
    return c->d->raw ? check_raw(c) : LF_OK;
}
