#include "qcd/jobs/spectrum/measurement.h"

#include <stdlib.h>

lf_status lf_measurements_add(lf_measurements *list, const lf_spectrum_plan *plan, int nt,
                              lf_measurement **added, lf_error *error)
{
    lf_measurement **grown = realloc(list->items, ((size_t)list->count + 1) * sizeof(lf_measurement *));
    list->items = grown ? grown : list->items;
    *added = grown ? calloc(1, lf_measurement_bytes(plan, nt)) : NULL;
    if (!*added)
        return LF_NO_MEMORY(error);
    list->items[list->count++] = *added;
    return LF_OK;
}

lf_measurement *lf_measurements_find(const lf_measurements *list, const lf_file_digest *digest)
{
    for (int i = 0; i < list->count; i++)
        if (lf_same_digest(&list->items[i]->digest, digest))
            return list->items[i];
    return NULL;
}

void lf_measurements_cut(lf_measurements *list, int count)
{
    while (list->count > count)
        free(list->items[--list->count]);
    if (count)
        return;
    free(list->items);
    list->items = NULL;
}
