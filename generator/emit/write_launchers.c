/* write_launchers h|c EXPRESSIONS.json...: a step of the build, which prints launchers.h or launchers.c.
 *
 * For each built-in kernel, and each named BLAS expression in the files, they hold a struct of its arguments
 * and functions that launch it. runtime/kernel/typed.h describes both. */
#include "generator/spec/canonical.h"
#include "generator/spec/descriptor.h"
#include "generator/spec/templates.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    lf_arg_kind kind;
    bool is_each, is_written, is_address;
} argument;

typedef struct {
    const char *name, *summary;
    const char *kernel, *expression;
    const char *options[LF_MAX_OPTIONS];
    argument arguments[LF_MAX_PARAMETERS];
    int option_count, count;
    bool has_members;
} launcher;

static const struct {
    const char *symbol, *type, *each_type;
} kinds[] = {[LF_ARG_FIELD] = {"LF_ARG_FIELD", "const lf_field *", "const lf_field *const *"},
             [LF_ARG_REAL] = {"LF_ARG_REAL", "double ", "const double *"},
             [LF_ARG_COMPLEX] = {"LF_ARG_COMPLEX", "lf_complex ", "const lf_complex *"},
             [LF_ARG_INTEGER] = {"LF_ARG_INTEGER", "int64_t ", "const int64_t *"},
             [LF_ARG_RESULT] = {"LF_ARG_RESULT", "double *", "double *"},
             [LF_ARG_COMPLEX_RESULT] = {"LF_ARG_COMPLEX_RESULT", "lf_complex *", "lf_complex *"},
             [LF_ARG_REAL_ARRAY] = {"LF_ARG_REAL_ARRAY", "const double *", NULL},
             [LF_ARG_COMPLEX_ARRAY] = {"LF_ARG_COMPLEX_ARRAY", "const lf_complex *", NULL},
             [LF_ARG_INTEGER_ARRAY] = {"LF_ARG_INTEGER_ARRAY", "const int64_t *", NULL}};

static void declare(const launcher *l)
{
    printf("\n/* %s */\ntypedef struct {\n", l->summary);
    for (const argument *a = l->arguments; a < l->arguments + l->count; a++) {
        const char *each_type = a->is_written ? "lf_field *const *" : kinds[a->kind].each_type;
        const char *type = a->is_address ? "const void *" : a->is_each ? each_type : kinds[a->kind].type;
        printf("    %s%s;\n", type, a->name);
        if ((a->kind == LF_ARG_REAL || a->kind == LF_ARG_COMPLEX) && !a->is_address)
            printf("    const %s*%s%s_on_device;\n", kinds[a->kind].type, a->is_each ? "const *" : "",
                   a->name);
    }
    if (l->has_members)
        printf("    int members;\n");
    for (int i = 0; i < l->option_count; i++)
        printf("%s        bool %s;\n", i ? "" : "    struct {\n", l->options[i]);
    printf("%s} lf_%s_args;\n\n", l->option_count ? "    } with;\n" : "", l->name);
    printf("extern const lf_kernel_type lf_%s_type;\n", l->name);
    printf("LF_DEFINE_LAUNCHERS(%s)\n", l->name);
}

static void define(const launcher *l)
{
    printf("\nconst lf_kernel_type lf_%s_type = {\n    .kernel = \"%s\",\n", l->name, l->kernel);
    if (l->expression)
        printf("    .expression = \"%s\",\n", l->expression);
    if (l->has_members)
        printf("    .members = offsetof(lf_%s_args, members),\n", l->name);
    printf("    .options = (const lf_typed_option[]){\n");
    for (int i = 0; i < l->option_count; i++)
        printf("        {\"%s\", offsetof(lf_%s_args, with.%s)},\n", l->options[i], l->name, l->options[i]);
    printf("        {0}},\n    .arguments = (const lf_typed_argument[]){\n");
    for (const argument *a = l->arguments; a < l->arguments + l->count; a++) {
        printf("        {\"%s\", %s, %d, offsetof(lf_%s_args, %s), ", a->name, kinds[a->kind].symbol,
               a->is_each, l->name, a->name);
        if (a->kind == LF_ARG_REAL || a->kind == LF_ARG_COMPLEX)
            printf("offsetof(lf_%s_args, %s%s)},\n", l->name, a->name, a->is_address ? "" : "_on_device");
        else
            printf("0},\n");
    }
    printf("        {0}}};\n");
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* A name that stands twice is one argument whose rules depend on an option. */
static void add_arguments(launcher *l, const json_t *entries, lf_arg_kind kind)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (entries, i, entry) {
        const lf_arg_kind complex_kind = kind == LF_ARG_RESULT ? LF_ARG_COMPLEX_RESULT : LF_ARG_COMPLEX;
        argument a = {text_of(entry, "name"),
                      json_object_get(entry, "range")     ? LF_ARG_INTEGER
                      : json_object_get(entry, "complex") ? complex_kind
                                                          : kind,
                      json_object_get(entry, "each"), json_object_get(entry, "access"),
                      json_object_get(entry, "address")};
        if (kind == LF_ARG_REAL && json_object_get(entry, "shape"))
            a.kind = a.kind == LF_ARG_REAL      ? LF_ARG_REAL_ARRAY
                     : a.kind == LF_ARG_COMPLEX ? LF_ARG_COMPLEX_ARRAY
                                                : LF_ARG_INTEGER_ARRAY;
        int known = 0;
        while (known < l->count && strcmp(l->arguments[known].name, a.name) != 0)
            known++;
        if (known == l->count)
            l->arguments[l->count++] = a;
    }
}

static lf_status write_signatures(void (*write)(const launcher *), lf_error *error)
{
    for (int i = 0; lf_template_signature((size_t)i); i++) {
        json_t *signature, *meaning;
        LF_TRY(lf_signature_load(i, &signature, error));
        launcher l = {.name = text_of(signature, "name"),
                      .summary = text_of(signature, "summary"),
                      .kernel = text_of(signature, "name"),
                      .has_members = json_object_get(signature, "members")};
        const char *option;
        json_object_foreach (json_object_get(signature, "options"), option, meaning)
            l.options[l.option_count++] = option;
        add_arguments(&l, json_object_get(signature, "fields"), LF_ARG_FIELD);
        add_arguments(&l, json_object_get(signature, "scalars"), LF_ARG_REAL);
        add_arguments(&l, json_object_get(signature, "results"), LF_ARG_RESULT);
        /* The arguments of BLAS are those of its expression. */
        if (strcmp(l.name, "blas") != 0)
            write(&l);
        json_decref(signature);
    }
    return LF_OK;
}

static lf_status write_expression(void (*write)(const launcher *), const char *name, const json_t *entry,
                                  lf_error *error)
{
    static lf_descriptor d;
    const lf_spec spec = {.kernel = "blas",
                          .expression = text_of(entry, "expression"),
                          .real_scalars = text_of(entry, "real"),
                          .complex_scalars = text_of(entry, "complex")};
    if (lf_descriptor_from_struct(&d, (lf_scope){0}, &spec, error))
        return LF_FAIL(error, LF_ERR_SPEC, "%s: %s", name, error->message);
    launcher l = {name, spec.expression, "blas", spec.expression, {"slices"}, .option_count = 1};
    for (; l.count < d.variant.parameter_count; l.count++)
        l.arguments[l.count] =
            (argument){.name = d.slots[l.count].parameter.name, .kind = d.slots[l.count].parameter.kind};
    write(&l);
    return LF_OK;
}

static lf_status write_expressions(void (*write)(const launcher *), const char *path, lf_error *error)
{
    json_error_t why;
    json_t *all = json_load_file(path, JSON_REJECT_DUPLICATES, &why), *entry;
    lf_status status = all ? LF_OK : LF_FAIL(error, LF_ERR_SPEC, "%s:%d: %s", path, why.line, why.text);
    const char *name;
    json_object_foreach (all, name, entry)
        status = status ? status : write_expression(write, name, entry, error);
    json_decref(all);
    return status;
}

int main(int argc, char **argv)
{
    const bool is_header = argc > 1 && strcmp(argv[1], "h") == 0;
    void (*const write)(const launcher *) = is_header ? declare : define;
    lf_error error;
    printf("/* Made by generator/emit/write_launchers.c. */\n");
    printf(is_header ? "#pragma once\n\n#include \"runtime/algebra/launch.h\"\n"
                     : "#include \"launchers.h\"\n");
    lf_status status = write_signatures(write, &error);
    for (int i = 2; !status && i < argc; i++)
        status = write_expressions(write, argv[i], &error);
    if (status)
        fprintf(stderr, "%s\n", error.message);
    return status || fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
