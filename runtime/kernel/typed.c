#include "runtime/kernel/typed.h"

#include "runtime/kernel/args.h"
#include "runtime/kernel/lookup.h"
#include "runtime/kernel/named.h"

#include <string.h>

/* All of a launch's arguments that decides its variant. Only the formats in use are compared. */
typedef struct {
    const lf_kernel_type *type;
    uint64_t given; /* bit i: argument i is a field, and is there */
    unsigned options;
    int members;
    lf_format_facts formats[LF_MAX_FIELDS];
} cache_key;

/* Where each parameter of the variant finds its value. */
typedef struct {
    lf_kernel *kernel;
    unsigned char argument[LF_MAX_PARAMETERS];
} binding;

static const void *at(const void *args, size_t offset)
{
    return (const char *)args + offset;
}

static lf_arg value_of(const lf_typed_argument *a, const void *args, int member)
{
    const size_t size = a->kind == LF_ARG_COMPLEX ? sizeof(lf_complex) : sizeof(double);
    const void *value = at(args, a->offset);
    lf_arg arg = {a->name, a->kind, {0}};
    const bool is_number = a->kind == LF_ARG_REAL || a->kind == LF_ARG_COMPLEX;
    const void *on_device = is_number ? *(const void *const *)at(args, a->device_offset) : NULL;
    if (on_device)
        return lf_arg_on_device(arg, a->is_each ? ((const void *const *)on_device)[member] : on_device);
    if (a->is_each && !lf_is_result(a->kind)) {
        const void *array = *(const void *const *)value;
        value = array ? at(array, (size_t)member * size) : NULL;
    }
    if (value)
        memcpy(&arg.as, value, size);
    if (lf_arg_is_host_array(&arg))
        arg.as.array.count = LF_ANY_COUNT;
    if (lf_is_result(a->kind) && arg.as.result)
        arg.as.result += member * (a->kind == LF_ARG_COMPLEX_RESULT ? 2 : 1);
    return arg;
}

const lf_field *lf_typed_first_field(const lf_kernel_type *type, const void *args)
{
    const lf_field *field = NULL;
    for (int i = 0; !field && type->arguments[i].kind == LF_ARG_FIELD; i++)
        field = value_of(&type->arguments[i], args, 0).as.field;
    return field;
}

/* Gives the bytes of the key that count. */
static size_t make_key(const lf_kernel_type *type, const void *args, cache_key *key, lf_lattice **lattice)
{
    int fields = 0;
    memset(key, 0, offsetof(cache_key, formats));
    key->type = type;
    key->members =
        type->members && *(const int *)at(args, type->members) ? *(const int *)at(args, type->members) : 1;
    for (int i = 0; type->options[i].name; i++)
        key->options |= (unsigned)*(const bool *)at(args, type->options[i].offset) << i;
    for (int i = 0; type->arguments[i].kind == LF_ARG_FIELD; i++) {
        const lf_field *field = value_of(&type->arguments[i], args, 0).as.field;
        if (!field)
            continue;
        key->given |= (uint64_t)1 << i;
        key->formats[fields++] = lf_format_facts_of(field);
        *lattice = *lattice ? *lattice : field->lattice;
    }
    return offsetof(cache_key, formats) + (size_t)fields * sizeof *key->formats;
}

static lf_status resolve(const cache_key *key, const void *args, lf_lattice *lattice, binding *found)
{
    const lf_kernel_type *type = key->type;
    lf_arg given[LF_MAX_PARAMETERS + 1] = {{0}}, *next = given;
    for (int i = 0; type->arguments[i].name; i++)
        if (type->expression || type->arguments[i].kind != LF_ARG_FIELD || (key->given >> i & 1))
            *next++ = value_of(&type->arguments[i], args, 0);
    lf_text options = {0};
    for (int i = 0; type->options[i].name; i++)
        lf_text_print(&options, "%s ", key->options >> i & 1 ? type->options[i].name : "");
    const lf_spec spec = {sizeof spec, type->kernel, .options = options.data, .expression = type->expression,
                          .members = type->members ? key->members : 0};
    lf_status status = lf_text_check(&options, &lattice->context->error);
    if (!status)
        status = lf_kernel_for_fields(lattice, spec, given, &found->kernel);
    lf_text_free(&options);
    LF_TRY(status);
    const lf_descriptor *d = &found->kernel->asked;
    for (int slot = 0; slot < d->variant.parameter_count; slot++)
        for (unsigned char i = 0; type->arguments[i].name; i++)
            if (strcmp(type->arguments[i].name,
                       d->slots[slot].is_each ? d->slots[slot].group : d->slots[slot].parameter.name) == 0)
                found->argument[slot] = i;
    return LF_OK;
}

lf_status lf_typed_resolve(const lf_kernel_type *type, const void *args, lf_lattice *lattice,
                           lf_kernel **kernel, lf_arg by_slot[LF_MAX_PARAMETERS])
{
    cache_key key;
    binding made = {0};
    const size_t length = make_key(type, args, &key, &lattice);
    LF_NEED_HANDLE(lattice);
    const binding *found = lf_lookup_find(lattice, &key, length);
    if (!found) {
        LF_TRY(resolve(&key, args, lattice, &made));
        LF_TRY(lf_lookup_add(lattice, &key, length, &made, sizeof made));
        found = &made;
    }
    *kernel = found->kernel;
    const lf_descriptor *d = &found->kernel->asked;
    for (int slot = 0; slot < d->variant.parameter_count; slot++)
        by_slot[slot] = value_of(&type->arguments[found->argument[slot]], args, d->slots[slot].member);
    return LF_OK;
}
