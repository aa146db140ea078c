#include "runtime/core/origin.h"

#include <stdlib.h>

lf_origin *lf_origin_share(lf_origin *origin)
{
    if (origin)
        origin->users++;
    return origin;
}

void lf_origin_release(lf_origin *origin)
{
    if (!origin || --origin->users)
        return;
    lf_text_free(&origin->metadata);
    lf_text_free(&origin->description);
    free(origin->labels);
    free(origin);
}
