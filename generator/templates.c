#include "generator/templates.h"

#include <string.h>

const lf_template *lf_template_find(const char *path)
{
    for (const lf_template *t = lf_templates; t->path; t++)
        if (strcmp(t->path, path) == 0)
            return t;
    return NULL;
}

const lf_template *lf_template_signature(size_t index)
{
    for (const lf_template *t = lf_templates; t->path; t++)
        if (strcmp(strrchr(t->path, '.'), ".json") == 0 && index-- == 0)
            return t;
    return NULL;
}
