#include "generator/spec/templates.h"

#include <string.h>

const lf_template *lf_template_find(const char *path)
{
    for (const lf_template *t = lf_templates; t->path; t++)
        if (strcmp(t->path, path) == 0)
            return t;
    return NULL;
}

const lf_template *lf_template_of_kernel(const char *name)
{
    char ending[LF_NAME_SIZE + 8];
    snprintf(ending, sizeof ending, "/%s.h", name);
    const lf_template *t = lf_templates;
    while (t->path && (strncmp(t->path, "kernels/", strlen("kernels/")) != 0 ||
                       strcmp(strrchr(t->path, '/'), ending) != 0))
        t++;
    return t;
}

static bool is_signature(const lf_template *file)
{
    return strcmp(strrchr(file->path, '.'), ".json") == 0;
}

const lf_template *lf_template_signature(size_t index)
{
    for (const lf_template *t = lf_templates; t->path; t++)
        if (is_signature(t) && index-- == 0)
            return t;
    return NULL;
}

lf_names lf_kernel_names(void)
{
    lf_names names = {0};
    for (const lf_template *t = lf_templates; t->path && names.count < LF_MAX_NAMES; t++)
        if (is_signature(t)) {
            const char *file = strrchr(t->path, '/') + 1;
            snprintf(names.items[names.count++], LF_NAME_SIZE, "%.*s", (int)strcspn(file, "."), file);
        }
    return names;
}

lf_status lf_signature_load(int index, json_t **signature, lf_error *error)
{
    const lf_template *file = lf_template_signature((size_t)index);
    LF_TRY(lf_json_load(file->text, strlen(file->text), signature, NULL, error));
    return *signature ? LF_OK : LF_FAIL(error, LF_ERR_SPEC, "templates/%s is not valid JSON", file->path);
}
