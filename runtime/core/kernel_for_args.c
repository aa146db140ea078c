/* The kernel that fits a list of arguments. Resolving a spec takes far longer than a launch, so each lattice
 * remembers the answers. */
#include "runtime/core/kernel.h"

#include <stdlib.h>
#include <string.h>

typedef struct lf_memo {
    struct lf_memo *next;
    lf_kernel *kernel;
    size_t length;
    char question[];
} lf_memo;

static void append_string(lf_text *text, const char *string)
{
    lf_text_append(text, string ? string : "", string ? strlen(string) + 1 : 1);
}

static void write_question(lf_text *question, const lf_spec *spec, const lf_arg *args)
{
    append_string(question, spec->kernel);
    lf_text_append(question, spec->options ? "+" : "-", 1);
    append_string(question, spec->options);
    append_string(question, spec->expression);
    for (; args->kind != LF_ARG_END; args++) {
        const lf_field_params *p = args->kind == LF_ARG_FIELD ? lf_field_describe(args->as.field) : NULL;
        int facts[LF_FORMAT_KEYS + 6] = {(int)args->kind}, *next = facts + 1;
        if (p) {
            const int shape[] = {(int)p->kind, p->nc, p->ns, p->reconstruct, lf_is_anisotropic(p)};
            next = mempcpy(next, shape, sizeof shape);
            for (int i = 0; i < LF_FORMAT_KEYS; i++)
                *next++ = lf_format_get(p, &lf_format_keys[i]);
        }
        append_string(question, args->name);
        lf_text_append(question, facts, sizeof facts);
    }
}

/* A name such as "in2" is that of the field "in" in a kernel of three members or more. */
static void take_member_number(const char **name, char group[2 * LF_NAME_SIZE], int *members)
{
    size_t length = strlen(*name);
    while (length && strchr("0123456789", (*name)[length - 1]))
        length--;
    const long number = strtol(*name + length, NULL, 10);
    if (!(*name)[length] || number >= LF_MAX_FIELDS)
        return;
    snprintf(group, 2 * LF_NAME_SIZE, "%.*s", (int)length, *name);
    *name = group;
    *members = number >= *members ? (int)number + 1 : *members;
}

static lf_status resolve(lf_lattice *lattice, lf_spec spec, const lf_arg *args, lf_kernel **kernel)
{
    lf_context *context = lattice->context;
    lf_spec_field fields[LF_MAX_FIELDS + 1] = {{0}};
    char groups[LF_MAX_FIELDS][2 * LF_NAME_SIZE];
    lf_text reals = {0}, complexes = {0};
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
        fields[count] = (lf_spec_field){arg->name, p};
        if (!spec.expression)
            take_member_number(&fields[count].name, groups[count], &spec.members);
        count++;
        /* Whether the kernel takes an adjoint field here is for the launch to check. */
        if (fields->storage->kind != LF_SPINOR && p->order == LF_FLOAT2 &&
            p->site_order == LF_LEXICOGRAPHIC && p->nc == spec.nc * spec.nc / 2)
            continue;
        if ((spec.nc && p->nc != spec.nc) || (spec.ns && p->kind == LF_SPINOR && p->ns != spec.ns))
            return LF_REFUSE(context, "the field \"%s\" holds %s, but \"%s\" holds %s", arg->name,
                             lf_storage_describe(p).text, fields->name,
                             lf_storage_describe(fields->storage).text);
        spec.nc = p->nc;
        spec.ns = spec.ns || p->kind != LF_SPINOR ? spec.ns : p->ns;
    }
    for (const lf_arg *arg = args; spec.expression && arg->kind != LF_ARG_END; arg++)
        if (arg->kind == LF_ARG_REAL || arg->kind == LF_ARG_RESIDENT || arg->kind == LF_ARG_COMPLEX)
            lf_text_print(arg->kind == LF_ARG_COMPLEX ? &complexes : &reals, "%s ", arg->name);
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

static lf_status answer(lf_lattice *lattice, const lf_text *question, const lf_spec *spec, const lf_arg *args,
                        lf_kernel **kernel)
{
    LF_TRY(lf_text_check(question, &lattice->context->error));
    for (const lf_memo *memo = lattice->memos; memo; memo = memo->next)
        if (memo->length == question->length && memcmp(memo->question, question->data, memo->length) == 0) {
            *kernel = memo->kernel;
            return LF_OK;
        }
    LF_TRY(resolve(lattice, *spec, args, kernel));
    lf_memo *memo = malloc(sizeof *memo + question->length);
    if (!memo)
        return LF_NO_MEMORY(&lattice->context->error);
    *memo = (lf_memo){lattice->memos, *kernel, question->length};
    memcpy(memo->question, question->data, question->length);
    lattice->memos = memo;
    return LF_OK;
}

static lf_status ask(lf_lattice *lattice, lf_spec spec, const lf_arg *args, lf_kernel **kernel)
{
    lf_text question = {0};
    const lf_definition *own = lf_definition_find(lattice->context->definitions, spec.kernel);
    if (own) {
        lf_text_append(&question, &own->hash, sizeof own->hash);
        lf_text_print(&question, "%s%c%d ", own->path.data, 0, own->revision);
    }
    write_question(&question, &spec, args);
    const lf_status status = answer(lattice, &question, &spec, args, kernel);
    lf_text_free(&question);
    return status;
}

lf_status lf_kernel_for_args(const char *name, const char *options, const char *expression,
                             const lf_arg *args, lf_kernel **kernel)
{
    const lf_field *field = lf_args_first_field(args);
    LF_NEED_HANDLE(field);
    LF_NEED(field->owned.context, kernel);
    return ask(field->lattice, (lf_spec){sizeof(lf_spec), name, .options = options, .expression = expression},
               args, kernel);
}

lf_status lf_kernel_named(lf_lattice *lattice, const char *name, const char *options, lf_kernel **kernel)
{
    return ask(lattice, (lf_spec){sizeof(lf_spec), name, .options = options}, (lf_arg[]){lf_arg_end()},
               kernel);
}

lf_status lf_kernel_from_args(const char *name, const char *options, const lf_arg *args, lf_kernel **kernel)
{
    return lf_kernel_for_args(name, options, NULL, args, kernel);
}

void lf_memos_free(lf_lattice *lattice)
{
    for (lf_memo *memo = lattice->memos, *next; memo; memo = next) {
        next = memo->next;
        free(memo);
    }
}
