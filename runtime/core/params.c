#include "runtime/core/params.h"

#include <string.h>

static size_t stated_size(const void *params)
{
    size_t size;
    memcpy(&size, params, sizeof size);
    return size;
}

lf_status lf_params_import(lf_context *context, void *to, size_t size, const void *from, const char *type)
{
    const size_t given = from ? stated_size(from) : sizeof(size_t);
    if (given < sizeof(size_t) || given > size)
        return LF_REFUSE(context,
                         "the size member of %s is %zu; set it to the struct's sizeof, at most %zu in "
                         "this version",
                         type, given, size);
    memset(to, 0, size);
    if (from)
        memcpy(to, from, given);
    memcpy(to, &size, sizeof size);
    return LF_OK;
}

lf_status lf_params_start_report(lf_context *context, void *ours, size_t size, const void *theirs,
                                 const char *type)
{
    LF_TRY(lf_params_import(context, ours, size, theirs, type));
    memset(ours, 0, size);
    return LF_OK;
}

void lf_params_export(void *theirs, const void *ours)
{
    if (theirs)
        memcpy((size_t *)theirs + 1, (const size_t *)ours + 1, stated_size(theirs) - sizeof(size_t));
}
