/* The kernels that treat some time slices apart. */
#include "cli/check/call.h"

#include <string.h>

void zero_slices(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int t = plain_coordinate(call->dims, site, 3);
    if (t >= scalar(call, "first") && t <= scalar(call, "last"))
        memset(output(call, "x", site), 0, (size_t)call->arguments[0].site_size * sizeof(cplx));
}

static int distance_to_boundary(const host_call *call, int64_t site)
{
    const int t = plain_coordinate(call->dims, site, 3), left = call->dims[3] - 1 - t;
    return t < left ? t : left;
}

static void cut_clover(const host_call *call, int64_t site)
{
    const int rows = 2 * call->variant->nc, distance = distance_to_boundary(call, site);
    double *packed = (double *)output(call, "u", site);
    for (int i = 0; i < 2 * rows * rows; i++) {
        const bool is_diagonal = i % (rows * rows) < rows;
        if (distance == 0)
            packed[i] = is_diagonal;
        else if (distance == 1 && is_diagonal)
            packed[i] += scalar(call, "shift");
    }
}

void open_boundary(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    if (lf_variant_option(call->variant, "clover")) {
        cut_clover(call, site);
        return;
    }
    for (int mu = 0; mu < 4; mu++)
        if (!distance_to_boundary(call, site) ||
            !distance_to_boundary(call, plain_neighbour(call->dims, site, mu, 1)))
            memset(link_out(call, "u", site, mu), 0, (size_t)elements(call) * sizeof(cplx));
}
