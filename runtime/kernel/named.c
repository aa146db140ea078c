#include "runtime/kernel/named.h"

#include "generator/base/keys.h"
#include "runtime/kernel/args.h"
#include "runtime/kernel/lookup.h"

#include <stdlib.h>
#include <string.h>

static void append_string(lf_text *text, const char *string)
{
    lf_text_append(text, string ? string : "", string ? strlen(string) + 1 : 1);
}

static void write_key(lf_text *key, const lf_spec *spec, const lf_arg *args)
{
    append_string(key, spec->kernel);
    lf_text_append(key, spec->options ? "+" : "-", 1);
    append_string(key, spec->options);
    append_string(key, spec->expression);
    for (; args->kind != LF_ARG_END; args++) {
        append_string(key, args->name);
        lf_text_append(key, &args->kind, sizeof args->kind);
        if (args->kind == LF_ARG_FIELD && args->as.field) {
            const lf_format_facts facts = lf_format_facts_of(args->as.field);
            lf_text_append(key, &facts, sizeof facts);
        }
    }
}

/* The entry of "fields" that has this name, or NULL. */
static const json_t *field_entry(const json_t *signature, const char *name)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(signature, "fields"), i, entry)
        if (strcmp(json_string_value(json_object_get(entry, "name")), name) == 0)
            return entry;
    return NULL;
}

/* Unless the signature has it, a name such as "in2" is that of the field "in" in a kernel of three members or
 * more. Gives the name under which a spec knows the field. */
static const char *take_member_number(const json_t *signature, const char *name, int *members)
{
    size_t length = strlen(name);
    while (length && strchr("0123456789", name[length - 1]))
        length--;
    char group[2 * LF_NAME_SIZE];
    snprintf(group, sizeof group, "%.*s", (int)length, name);
    const json_t *entry = field_entry(signature, group);
    const long number = strtol(name + length, NULL, 10);
    if (field_entry(signature, name) || !json_object_get(entry, "each") || number >= LF_MAX_FIELDS)
        return name;
    *members = number >= *members ? (int)number + 1 : *members;
    return json_string_value(json_object_get(entry, "name"));
}

/* Sets the kernel's Nc or Ns to the field's `size`. All fields that set one must agree with the `first`. */
static lf_status agree_on_size(const lf_arg *arg, int size, const lf_arg **first, int *agreed)
{
    if (*first && size != *agreed)
        return LF_REFUSE(arg->as.field->owned.context, "the field \"%s\" holds %s, but \"%s\" holds %s",
                         arg->name, lf_storage_describe(&arg->as.field->params).text, (*first)->name,
                         lf_storage_describe(&(*first)->as.field->params).text);
    *first = *first ? *first : arg;
    *agreed = size;
    return LF_OK;
}

/* Lists the formats of the fields in `args`, and gives the spec the nc, ns and members that they imply. A
 * field that the signature gives a shape of its own has no say in those. */
static lf_status fit_to_fields(lf_context *context, const json_t *signature, const lf_arg *args,
                               lf_spec *spec, lf_spec_field fields[LF_MAX_FIELDS])
{
    const lf_arg *sets_nc = NULL, *sets_ns = NULL;
    int count = 0;
    for (const lf_arg *arg = args; arg->kind != LF_ARG_END; arg++) {
        if (!arg->name || (arg->kind == LF_ARG_FIELD && !arg->as.field))
            return LF_REFUSE(context, "the argument \"%s\" is NULL",
                             arg->name ? arg->name : "without a name");
        if (arg->kind != LF_ARG_FIELD)
            continue;
        if (count == LF_MAX_FIELDS)
            return LF_REFUSE(context, "a kernel takes at most %d fields", LF_MAX_FIELDS);
        const lf_field_params *p = &arg->as.field->params;
        const char *name = take_member_number(signature, arg->name, &spec->members);
        const json_t *entry = field_entry(signature, name);
        const char *kind = json_string_value(json_object_get(entry, "kind"));
        fields[count++] = (lf_spec_field){name, p};
        if (kind && strcmp(kind, "adjoint") == 0)
            continue;
        if (!json_object_get(entry, "nc") && !lf_is_number(p->kind))
            LF_TRY(agree_on_size(arg, p->nc, &sets_nc, &spec->nc));
        if (!json_object_get(entry, "ns") && p->kind == LF_SPINOR)
            LF_TRY(agree_on_size(arg, p->ns, &sets_ns, &spec->ns));
    }
    /* Where no field has a say, the spec that defined the kernel has. */
    const lf_definition *own = lf_definition_find(context->definitions, spec->kernel);
    LF_TRY(own && !sets_nc ? lf_key_count(own->defaults, "nc", &spec->nc, &context->error) : LF_OK);
    return own && !sets_ns ? lf_key_count(own->defaults, "ns", &spec->ns, &context->error) : LF_OK;
}

static lf_status kernel_for_fields(lf_lattice *lattice, const json_t *signature, lf_spec spec,
                                   const lf_arg *args, lf_kernel **kernel)
{
    lf_context *context = lattice->context;
    lf_spec_field fields[LF_MAX_FIELDS + 1] = {{0}};
    LF_TRY(fit_to_fields(context, signature, args, &spec, fields));
    lf_text reals = {0}, complexes = {0};
    for (const lf_arg *arg = args; spec.expression && arg->kind != LF_ARG_END; arg++)
        if (lf_arg_parameter_kind(arg) == LF_ARG_REAL || lf_arg_parameter_kind(arg) == LF_ARG_COMPLEX)
            lf_text_print(lf_arg_parameter_kind(arg) == LF_ARG_COMPLEX ? &complexes : &reals, "%s ",
                          arg->name);
    spec.fields = fields;
    spec.real_scalars = reals.data;
    spec.complex_scalars = complexes.data;
    lf_status status = reals.failed || complexes.failed ? LF_NO_MEMORY(&context->error) : LF_OK;
    if (!status)
        status = lf_kernel_from_spec(lattice, &spec, kernel);
    lf_text_free(&reals);
    lf_text_free(&complexes);
    return status;
}

lf_status lf_kernel_for_fields(lf_lattice *lattice, lf_spec spec, const lf_arg *args, lf_kernel **kernel)
{
    lf_context *context = lattice->context;
    json_t *signature;
    LF_TRY(lf_signature_find(context->definitions, spec.kernel, &signature, &context->error));
    const lf_status status = kernel_for_fields(lattice, signature, spec, args, kernel);
    json_decref(signature);
    return status;
}

static lf_status look_up(lf_lattice *lattice, const lf_text *key, const lf_spec *spec, const lf_arg *args,
                         lf_kernel **kernel)
{
    LF_TRY(lf_text_check(key, &lattice->context->error));
    lf_kernel *const *known = lf_lookup_find(lattice, key->data, key->length);
    if (known) {
        *kernel = *known;
        return LF_OK;
    }
    LF_TRY(lf_kernel_for_fields(lattice, *spec, args, kernel));
    return lf_lookup_add(lattice, key->data, key->length, kernel, sizeof(lf_kernel *));
}

lf_status lf_kernel_for_args(const char *name, const char *options, const char *expression,
                             const lf_arg *args, lf_kernel **kernel)
{
    const lf_field *field = lf_args_first_field(args);
    LF_NEED_HANDLE(field);
    LF_NEED(field->owned.context, kernel);
    const lf_spec spec = {sizeof spec, name, .options = options, .expression = expression};
    lf_text key = {0};
    const lf_definition *own = lf_definition_find(field->owned.context->definitions, name);
    if (own) {
        lf_text_append(&key, &own->hash, sizeof own->hash);
        lf_text_print(&key, "%s%c%d ", own->path.data, 0, own->revision);
    }
    write_key(&key, &spec, args);
    const lf_status status = look_up(field->lattice, &key, &spec, args, kernel);
    lf_text_free(&key);
    return status;
}

lf_status lf_kernel_from_args(const char *name, const char *options, const lf_arg *args, lf_kernel **kernel)
{
    return lf_kernel_for_args(name, options, NULL, args, kernel);
}

static lf_status refuse_unknown(lf_context *context, const lf_descriptor *d, const char *name)
{
    lf_text known = {0};
    for (int i = 0; i < d->variant.parameter_count; i++)
        lf_text_print(&known, "%s%s", i ? ", " : "", d->slots[i].parameter.name);
    lf_error_set(&context->error, "there is no argument \"%s\"; this variant takes %s", name,
                 lf_text_string(&known));
    lf_text_free(&known);
    return LF_ERR_ARGUMENT;
}

lf_status lf_args_sort(const lf_kernel *kernel, const lf_arg *args, lf_arg by_slot[LF_MAX_PARAMETERS])
{
    static const char *const kinds[] = {
        [LF_ARG_FIELD] = "field",   [LF_ARG_REAL] = "real",       [LF_ARG_INTEGER] = "integer",
        [LF_ARG_RESULT] = "result", [LF_ARG_COMPLEX] = "complex", [LF_ARG_COMPLEX_RESULT] = "complex_result"};
    lf_context *context = kernel->lattice->context;
    const lf_descriptor *d = &kernel->asked;
    memset(by_slot, 0, (size_t)d->variant.parameter_count * sizeof *by_slot);
    for (; args->kind != LF_ARG_END; args++) {
        const char *name = args->name ? args->name : "";
        const lf_slot *slot = lf_descriptor_slot(d, name);
        if (!slot)
            return refuse_unknown(context, d, name);
        if (by_slot[slot - d->slots].kind)
            return LF_REFUSE(context, "the argument \"%s\" is given twice", name);
        if (lf_arg_parameter_kind(args) != slot->parameter.kind)
            return LF_REFUSE(context, "the argument \"%s\" must come from lf_arg_%s()", name,
                             kinds[slot->parameter.kind]);
        by_slot[slot - d->slots] = *args;
    }
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (!by_slot[i].kind && !lf_is_result(d->slots[i].parameter.kind))
            return LF_REFUSE(context, "the %s \"%s\" is missing", kinds[d->slots[i].parameter.kind],
                             d->slots[i].parameter.name);
    return LF_OK;
}
