/* whole_units SPEC DIR: writes each variant's unit with nothing pruned, so that lint sees all of the
 * templates. */
#include "generator/emit/emit.h"
#include "generator/spec/spec.h"

#include <limits.h>

static lf_status write_unit(const lf_descriptor *d, const char *folder, lf_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.cu", folder, d->variant.name);
    lf_text unit = {0};
    lf_status status = lf_emit_unit(&unit, d, LF_WHOLE_TEMPLATES, error);
    FILE *file = status ? NULL : fopen(path, "w");
    if (!status && (!file || (fputs(unit.data, file) < 0) | (fclose(file) != 0)))
        status = LF_FAIL(error, LF_ERR_OUTPUT, "cannot write %s", path);
    lf_text_free(&unit);
    return status;
}

int main(int argc, char **argv)
{
    lf_definition *known = NULL;
    lf_descriptor_list list = {.scope.known = &known};
    lf_error error = {.message = "usage: whole_units SPEC DIR"};
    lf_status status = argc == 3 ? lf_spec_read(&list, argv[1], &error) : LF_ERR_ARGUMENT;
    for (size_t i = 0; !status && i < list.count; i++)
        status = write_unit(&list.items[i], argv[2], &error);
    if (status)
        fprintf(stderr, "%s\n", error.message);
    lf_descriptor_list_free(&list);
    lf_definitions_free(known);
    return status != LF_OK;
}
