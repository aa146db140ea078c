#include "generator/spec/canonical.h"

#include "generator/base/json.h"
#include "generator/base/keys.h"
#include "generator/spec/descriptor.h"
#include "generator/spec/resolve.h"

#include <inttypes.h>
#include <string.h>

/* The reconstruct that the name and the canonical spec give for the kernel as a whole. */
static int common_reconstruct(const lf_descriptor *d)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (d->slots[i].compressible)
            return d->slots[i].parameter.field.reconstruct;
    return 0;
}

/* The storage that the field would have if the canonical spec did not mention it. */
static lf_field_params implied_storage(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_field_params *field = &slot->parameter.field;
    return (lf_field_params){.kind = field->kind,
                             .nc = slot->any_nc ? d->variant.nc : field->nc,
                             .ns = slot->any_ns && field->kind == LF_SPINOR ? d->variant.ns : field->ns,
                             .precision = lf_descriptor_precision(d),
                             .reconstruct = slot->compressible ? common_reconstruct(d) : 0};
}

static void name_field(lf_text *name, const lf_descriptor *d, const lf_slot *slot)
{
    const lf_field_params *field = &slot->parameter.field, implied = implied_storage(d, slot);
    if (slot->member || lf_storage_equal(field, &implied))
        return;
    lf_text_print(name, "_%s", slot->group);
    if (field->nc != implied.nc)
        lf_text_print(name, "_nc%d", field->nc);
    if (field->ns != implied.ns)
        lf_text_print(name, "_ns%d", field->ns);
    for (const lf_format_key *key = lf_format_keys; key < lf_format_keys + LF_FORMAT_KEYS; key++)
        if (lf_format_get(field, key) != lf_format_get(&implied, key))
            lf_text_print(name, "_%s", key->vocabulary->terms[lf_format_get(field, key)].tag);
    if (field->reconstruct != implied.reconstruct)
        lf_text_print(name, "_r%d", field->reconstruct ? field->reconstruct : 18);
    if (lf_is_anisotropic(field))
        lf_text_print(name, "_aniso");
}

/* What a user wrote is named by a hash. That covers fields and options too, as their names could imitate
 * anything. */
static void name_by_hash(lf_text *name, const lf_descriptor *d)
{
    lf_text all = {0};
    lf_text_print(&all, "%s", d->expression);
    if (d->definition)
        lf_text_print(&all, "|%d %d ", d->stated_parity, d->variant.members);
    for (int i = 0; d->definition && i < d->option_count; i++)
        lf_text_print(&all, "%d", d->options[i].on);
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        lf_text_print(&all, "|%s %d %s", p->name, p->kind,
                      p->kind == LF_ARG_FIELD ? lf_storage_describe(&p->field).text : "");
    }
    lf_text_print(name, "_%016" PRIx64, lf_hash(&all));
    name->failed |= all.failed;
    lf_text_free(&all);
}

lf_status lf_descriptor_name(lf_descriptor *d, lf_error *error)
{
    lf_variant *v = &d->variant;
    lf_text name = {0};
    lf_text_print(&name, "%s_%s_nc%d", v->kernel, lf_precisions.terms[lf_descriptor_precision(d)].tag, v->nc);
    if (v->ns != 1)
        lf_text_print(&name, "_ns%d", v->ns);
    if (v->members > 1)
        lf_text_print(&name, "_by%d", v->members);
    if (d->along_sets)
        lf_text_print(&name, "_sets");
    if (d->device_complex)
        lf_text_print(&name, "_device_complex");
    if (common_reconstruct(d))
        lf_text_print(&name, "_r%d", common_reconstruct(d));
    for (int i = 0; i < d->option_count; i++)
        if (d->options[i].on)
            lf_text_print(&name, "_%s", d->options[i].name);
    if (d->stated_parity != d->usual_parity)
        lf_text_print(&name, "_%s", lf_parities.terms[v->parity].tag);
    for (int i = 0; !*d->expression && i < lf_descriptor_count(d, LF_ARG_FIELD); i++)
        name_field(&name, d, &d->slots[i]);
    if (*d->expression || d->definition)
        name_by_hash(&name, d);
    if (v->dims[0])
        lf_text_print(&name, "_%dx%dx%dx%d", v->dims[0], v->dims[1], v->dims[2], v->dims[3]);
    if (v->divided)
        lf_text_print(&name, "_divided_%s", lf_axes_name(v->divided).text);
    const lf_status status = lf_text_check(&name, error);
    /* A name that is too long for a file ends in a hash of the whole. */
    if (!status && snprintf(v->name, sizeof v->name, "%s", name.data) >= (int)sizeof v->name)
        snprintf(v->name, sizeof v->name, "%.200s_%016" PRIx64, name.data, lf_hash(&name));
    d->identity = lf_hash(&name) + (d->definition ? d->definition->hash : 0);
    d->has_chosen_name = false;
    lf_text_free(&name);
    return status;
}

lf_status lf_descriptor_name_uniquely(lf_descriptor *d, lf_error *error)
{
    LF_TRY(lf_descriptor_name(d, error));
    const size_t length = strnlen(d->variant.name, 200);
    if (d->definition)
        snprintf(d->variant.name + length, sizeof d->variant.name - length, "_%016" PRIx64, d->identity);
    return LF_OK;
}

lf_status lf_descriptor_choose_name(lf_descriptor *d, const json_t *given, lf_error *error)
{
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *name = json_string_value(given);
    const size_t length = json_string_length(given);
    if (!length || length > LF_MAX_CHOSEN_NAME || strspn(name, letters) < length ||
        memchr(letters, *name, 11) || (strncasecmp(name, "lf", 2) == 0 && (name[2] == '_' || !name[2])))
        return lf_key_refuse(
            "name", given, "up to 64 letters, digits and _, starting with a letter but not with lf_", error);
    memcpy(d->variant.name, name, length + 1);
    d->identity = 31 * d->identity + lf_hash_bytes(name, length);
    d->has_chosen_name = true;
    return LF_OK;
}

lf_entry_name lf_descriptor_entry(const lf_descriptor *d)
{
    lf_entry_name entry;
    snprintf(entry.text, sizeof entry.text, "%s%s", d->variant.name, d->has_chosen_name ? "_kernel" : "");
    return entry;
}

static json_t *reconstruct_json(int reconstruct)
{
    return reconstruct ? json_integer(reconstruct) : json_string("none");
}

/* Leaves out the keys that are at their defaults. */
static json_t *storage_json(const lf_field_params *field)
{
    json_t *storage =
        json_pack("{ssso}", "precision", "double", "reconstruct", reconstruct_json(field->reconstruct));
    int failed = 0;
    for (const lf_format_key *key = lf_format_keys; key < lf_format_keys + LF_FORMAT_KEYS; key++)
        if (lf_format_get(field, key))
            failed |= json_object_set_new(
                storage, key->key,
                json_string(lf_vocabulary_name(key->vocabulary, lf_format_get(field, key))));
    /* Its size is a run-time matter, and must not make two variants of one. */
    if (lf_is_anisotropic(field))
        failed |= json_object_set_new(storage, "anisotropy", json_integer(2));
    if (failed)
        json_decref(storage);
    return failed ? NULL : storage;
}

/* storage_json() with those of the field's nc and ns that are asked for, and set. */
static json_t *shaped_storage_json(const lf_field_params *field, bool with_nc, bool with_ns)
{
    json_t *storage = storage_json(field);
    if ((with_nc && field->nc && json_object_set_new(storage, "nc", json_integer(field->nc))) ||
        (with_ns && field->ns && json_object_set_new(storage, "ns", json_integer(field->ns)))) {
        json_decref(storage);
        return NULL;
    }
    return storage;
}

static int set_dims(json_t *spec, const int dims[4])
{
    if (!dims[0] && !dims[1] && !dims[2] && !dims[3])
        return 0;
    return json_object_set_new(spec, "dims", json_pack("[iiii]", dims[0], dims[1], dims[2], dims[3]));
}

static int set_member(json_t *spec, const char *object, const char *key, json_t *value)
{
    if (!json_object_get(spec, object))
        json_object_set_new(spec, object, json_object());
    return json_object_set_new_nocheck(json_object_get(spec, object), key, value);
}

static int set_definition(json_t *spec, const lf_definition *definition)
{
    lf_error ignored;
    json_t *reference = NULL;
    if (lf_definition_describe(spec, definition, &ignored))
        return -1;
    if (!definition->reference.length)
        return 0;
    lf_json_load(definition->reference.data, definition->reference.length, &reference, NULL, &ignored);
    return json_object_set_new(spec, "reference", reference);
}

char *lf_descriptor_json(const lf_descriptor *d)
{
    const lf_variant *v = &d->variant;
    json_t *spec = json_pack("{ss ss* ss si si so ss*}", "kernel", v->kernel, "expression",
                             *d->expression ? d->expression : NULL, "precision",
                             lf_precisions.terms[lf_descriptor_precision(d)].name, "nc", v->nc, "ns", v->ns,
                             "reconstruct", reconstruct_json(common_reconstruct(d)), "parity",
                             lf_parities.terms[d->stated_parity].name);
    int failed = set_dims(spec, v->dims);
    if (lf_descriptor_is_by_direction(d))
        failed |= json_object_set_new(
            spec, "kind", json_string(lf_vocabulary_name(&lf_kinds, d->slots->parameter.field.kind)));
    if (d->definition)
        failed |= set_definition(spec, d->definition);
    if (d->has_chosen_name)
        failed |= json_object_set_new(spec, "name", json_string(v->name));
    if (v->members > 1)
        failed |= json_object_set_new(spec, "members", json_integer(v->members));
    if (d->device_complex)
        failed |= json_object_set_new(spec, "device_complex", json_true());
    /* Any count above 1 names the same variant. */
    if (d->along_sets)
        failed |= json_object_set_new(spec, "vectors", json_integer(2));
    if (v->divided)
        failed |= json_object_set_new(spec, "divided", json_string(lf_axes_name(v->divided).text));
    for (int i = 0; i < d->option_count; i++)
        failed |= set_member(spec, "options", d->options[i].name, json_boolean(d->options[i].on));
    for (int i = 0; i < v->parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        const lf_field_params implied = implied_storage(d, &d->slots[i]);
        if (p->kind == LF_ARG_COMPLEX && *d->expression)
            failed |= set_member(spec, "scalars", p->name, json_string("complex"));
        if (p->kind == LF_ARG_FIELD && !lf_storage_equal(&p->field, &implied))
            failed |= set_member(spec, "fields", d->slots[i].group,
                                 shaped_storage_json(&p->field, d->slots[i].any_nc, d->slots[i].any_ns));
        else if (p->kind == LF_ARG_FIELD && *d->expression)
            failed |= set_member(spec, "fields", p->name, json_object());
    }
    lf_text text = {.failed = failed};
    lf_json_print(&text, spec);
    json_decref(spec);
    if (text.failed)
        lf_text_free(&text);
    return text.data;
}

/* Sets each of the space-separated `words` to `value`, within the spec's `object`. */
static int set_words(json_t *spec, const char *object, const char *words, json_t *value)
{
    int failed = 0;
    for (const char *next = words ? words : ""; *(next += strspn(next, " "));) {
        const size_t length = strcspn(next, " ");
        char name[2 * LF_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)length, next);
        failed |= set_member(spec, object, name, json_incref(value));
        next += length;
    }
    json_decref(value);
    return failed;
}

/* A struct goes through the same validation as a file, by way of the JSON that says the same. */
lf_status lf_descriptor_from_struct(lf_descriptor *d, lf_scope scope, const lf_spec *spec, lf_error *error)
{
    json_t *choice = storage_json(&(lf_field_params){
        .precision = spec->precision, .order = spec->order, .reconstruct = spec->reconstruct});
    int failed = (choice == NULL) | set_dims(choice, spec->dims) |
                 set_words(choice, "options", spec->options, json_true()) |
                 set_words(choice, "scalars", spec->real_scalars, json_string("real")) |
                 set_words(choice, "scalars", spec->complex_scalars, json_string("complex"));
    /* No switches at all differ from none given, which leaves a defined kernel its defaults. */
    if (spec->options && !json_object_get(choice, "options"))
        failed |= json_object_set_new(choice, "options", json_object());
    if (spec->kernel)
        failed |= json_object_set_new(choice, "kernel", json_string_nocheck(spec->kernel));
    if (spec->expression)
        failed |= json_object_set_new(choice, "expression", json_string_nocheck(spec->expression));
    if (spec->expression && spec->fields && spec->fields->name && spec->fields->storage->kind != LF_SPINOR)
        failed |= json_object_set_new(
            choice, "kind", json_string(lf_vocabulary_name(&lf_kinds, spec->fields->storage->kind)));
    if (spec->nc)
        failed |= json_object_set_new(choice, "nc", json_integer(spec->nc));
    if (spec->ns)
        failed |= json_object_set_new(choice, "ns", json_integer(spec->ns));
    if (spec->members)
        failed |= json_object_set_new(choice, "members", json_integer(spec->members));
    if (spec->parity)
        failed |= json_object_set_new(choice, "parity",
                                      json_string(lf_vocabulary_name(&lf_parities, spec->parity)));
    for (const lf_spec_field *field = spec->fields; field && field->name; field++) {
        json_t *storage = shaped_storage_json(field->storage, true, true);
        if (!field->storage->order)
            failed |= json_object_set_new(storage, "order", json_string("native"));
        failed |= set_member(choice, "fields", field->name, storage);
    }
    scope.has_formats = true;
    const lf_status status = failed ? LF_NO_MEMORY(error) : lf_descriptor_resolve(d, scope, choice, error);
    json_decref(choice);
    return status;
}
