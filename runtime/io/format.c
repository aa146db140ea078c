#include "runtime/io/format.h"

#include <latforge/links.h>

lf_status lf_means_measure(const lf_field *links, double means[LF_MEANS])
{
    double spatial, temporal;
    LF_TRY(lf_links_plaquette(links, &spatial, &temporal));
    means[LF_MEAN_PLAQUETTE] = (spatial + temporal) / 2;
    return lf_links_means(links, &means[LF_MEAN_LINK_TRACE], NULL, NULL);
}

lf_status lf_file_blame(lf_context *context, const char *path, lf_status status)
{
    return status ? LF_FAIL(&context->error, status, "%s: %s", path, context->error.message) : LF_OK;
}
