/* What follows from a descriptor: its name, its canonical spec, its costs. Also specs given as structs. */
#include "generator/descriptor.h"

#include "generator/text.h"

#include <string.h>

int lf_descriptor_count(const lf_descriptor *d, lf_arg_kind kind)
{
    int count = 0;
    for (int i = 0; i < d->variant.parameter_count; i++)
        count += d->slots[i].parameter.kind == kind;
    return count;
}

lf_precision lf_descriptor_precision(const lf_descriptor *d)
{
    lf_precision widest = LF_QUARTER;
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++)
        if (d->slots[i].parameter.field.precision < widest)
            widest = d->slots[i].parameter.field.precision;
    return widest;
}

lf_parity lf_parameter_parity(const lf_parameter *parameter, lf_parity parity)
{
    if (parameter->sites == LF_SITES_ALL || parity == LF_BOTH)
        return LF_BOTH;
    return parameter->sites == LF_SITES_SAME ? parity : (lf_parity)(parity ^ LF_BOTH);
}

const lf_parameter *lf_variant_parameter(const lf_variant *variant, int index)
{
    if (!variant || index < 0 || index >= variant->parameter_count)
        return NULL;
    return &lf_descriptor_of(variant)->slots[index].parameter;
}

bool lf_variant_option(const lf_variant *variant, const char *option)
{
    const lf_descriptor *d = lf_descriptor_of(variant);
    for (int i = 0; d && option && i < d->option_count; i++)
        if (strcmp(d->options[i].name, option) == 0)
            return d->options[i].on;
    return false;
}

double lf_variant_flops(const lf_variant *variant)
{
    return variant ? lf_descriptor_of(variant)->flops : 0;
}

double lf_variant_bytes(const lf_variant *variant, lf_parity parity)
{
    if (!variant)
        return 0;
    parity = parity ? parity : variant->parity;
    double bytes = 0;
    for (int i = 0; i < lf_descriptor_count(lf_descriptor_of(variant), LF_ARG_FIELD); i++) {
        const lf_parameter *p = lf_variant_parameter(variant, i);
        bytes += (double)lf_site_bytes(&p->field) * (p->reads + p->writes) *
                 lf_parity_count(lf_parameter_parity(p, parity));
    }
    return bytes / lf_parity_count(parity);
}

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
    lf_field_params implied = slot->parameter.field;
    implied.precision = lf_descriptor_precision(d);
    implied.order = LF_NATIVE;
    implied.site_order = LF_EVEN_ODD;
    implied.reconstruct = slot->compressible ? common_reconstruct(d) : 0;
    return implied;
}

static void name_field(lf_text *name, const lf_descriptor *d, const lf_slot *slot)
{
    const lf_field_params *field = &slot->parameter.field, implied = implied_storage(d, slot);
    if (lf_storage_equal(field, &implied))
        return;
    lf_text_print(name, "_%s", slot->parameter.name);
    if (field->precision != implied.precision)
        lf_text_print(name, "_%s", lf_precisions.terms[field->precision].tag);
    if (field->order != implied.order)
        lf_text_print(name, "_%s", lf_orders.terms[field->order].tag);
    if (field->site_order != implied.site_order)
        lf_text_print(name, "_%s", lf_site_orders.terms[field->site_order].tag);
    if (field->reconstruct != implied.reconstruct)
        lf_text_print(name, "_r%d", field->reconstruct ? field->reconstruct : 18);
}

lf_status lf_descriptor_name(lf_descriptor *d, lf_error *error)
{
    lf_variant *v = &d->variant;
    lf_text name = {0};
    lf_text_print(&name, "%s_%s_nc%d", v->kernel, lf_precisions.terms[lf_descriptor_precision(d)].tag, v->nc);
    if (v->ns != 1)
        lf_text_print(&name, "_ns%d", v->ns);
    if (common_reconstruct(d))
        lf_text_print(&name, "_r%d", common_reconstruct(d));
    for (int i = 0; i < d->option_count; i++)
        if (d->options[i].on)
            lf_text_print(&name, "_%s", d->options[i].name);
    if (v->parity != d->usual_parity)
        lf_text_print(&name, "_%s", lf_parities.terms[v->parity].tag);
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++)
        name_field(&name, d, &d->slots[i]);
    if (v->dims[0])
        lf_text_print(&name, "_%dx%dx%dx%d", v->dims[0], v->dims[1], v->dims[2], v->dims[3]);
    lf_status status = lf_text_check(&name, error);
    if (!status && snprintf(v->name, sizeof v->name, "%s", name.data) >= (int)sizeof v->name)
        status = LF_FAIL(error, LF_ERR_SPEC, "\"fields\" makes the name %s too long for a file", name.data);
    lf_text_free(&name);
    return status;
}

static json_t *reconstruct_json(int reconstruct)
{
    return reconstruct ? json_integer(reconstruct) : json_string("none");
}

static json_t *storage_json(const lf_field_params *field)
{
    const lf_precision precision = field->precision ? field->precision : LF_DOUBLE;
    return json_pack("{ss ss ss so}", "precision", lf_vocabulary_name(&lf_precisions, precision), "order",
                     lf_vocabulary_name(&lf_orders, field->order), "site_order",
                     lf_vocabulary_name(&lf_site_orders, field->site_order), "reconstruct",
                     reconstruct_json(field->reconstruct));
}

static int set_dims(json_t *spec, const int dims[4])
{
    if (!dims[0] && !dims[1] && !dims[2] && !dims[3])
        return 0;
    return json_object_set_new(spec, "dims", json_pack("[iiii]", dims[0], dims[1], dims[2], dims[3]));
}

char *lf_descriptor_json(const lf_descriptor *d)
{
    const lf_variant *v = &d->variant;
    json_t *spec = json_pack("{ss ss si si so ss s{} s{}}", "kernel", v->kernel, "precision",
                             lf_precisions.terms[lf_descriptor_precision(d)].name, "nc", v->nc, "ns", v->ns,
                             "reconstruct", reconstruct_json(common_reconstruct(d)), "parity",
                             lf_parities.terms[v->parity].name, "options", "fields");
    int failed = set_dims(spec, v->dims);
    for (int i = 0; i < d->option_count; i++)
        failed |= json_object_set_new(json_object_get(spec, "options"), d->options[i].name,
                                      json_boolean(d->options[i].on));
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        const lf_field_params implied = implied_storage(d, &d->slots[i]);
        if (!lf_storage_equal(&p->field, &implied))
            failed |= json_object_set_new(json_object_get(spec, "fields"), p->name, storage_json(&p->field));
    }
    char *text = failed ? NULL : json_dumps(spec, 0);
    json_decref(spec);
    return text;
}

/* A struct goes through the same validation as a file, by way of the JSON that says the same. */
lf_status lf_descriptor_from_struct(lf_descriptor *d, const lf_spec *spec, lf_error *error)
{
    const lf_field_params common = {
        .precision = spec->precision, .order = spec->order, .reconstruct = spec->reconstruct};
    json_t *choice = storage_json(&common), *options = json_object(), *fields = json_object();
    int failed = json_object_set(choice, "options", options) | json_object_set(choice, "fields", fields) |
                 set_dims(choice, spec->dims);
    if (spec->kernel)
        failed |= json_object_set_new(choice, "kernel", json_string_nocheck(spec->kernel));
    if (spec->nc)
        failed |= json_object_set_new(choice, "nc", json_integer(spec->nc));
    if (spec->ns)
        failed |= json_object_set_new(choice, "ns", json_integer(spec->ns));
    if (spec->parity)
        failed |= json_object_set_new(choice, "parity",
                                      json_string(lf_vocabulary_name(&lf_parities, spec->parity)));
    for (const char *next = spec->options ? spec->options : ""; *(next += strspn(next, " "));) {
        const size_t length = strcspn(next, " ");
        char name[2 * LF_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)length, next);
        failed |= json_object_set_new_nocheck(options, name, json_true());
        next += length;
    }
    for (const lf_spec_field *field = spec->fields; field && field->name; field++)
        failed |= json_object_set_new_nocheck(fields, field->name,
                                              field->storage ? storage_json(field->storage) : json_null());
    const lf_status status = failed ? LF_NO_MEMORY(error) : lf_descriptor_resolve(d, choice, error);
    json_decref(options);
    json_decref(fields);
    json_decref(choice);
    return status;
}
