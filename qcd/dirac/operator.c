#include "qcd/dirac/operator.h"

#include "generator/base/storage.h"
#include "runtime/field/layout.h"

#include <latforge/links.h>
#include <math.h>

lf_status lf_links_sloppy(lf_field *exact, lf_precision precision, int reconstruct, lf_field **copy)
{
    lf_field_params params = exact->params;
    params.precision = precision;
    params.order = lf_fastest_order(exact->lattice, precision, params.nc);
    /* A CPU is limited by arithmetic, which expanding links would add to. */
    const bool stays_whole = exact->owned.context->info.backend == LF_BACKEND_HOST && precision <= LF_SINGLE;
    params.reconstruct = params.nc == 3 && !stays_whole ? reconstruct : 0;
    *copy = exact;
    if (lf_storage_equal(&params, &exact->params))
        return LF_OK;
    LF_TRY(lf_field_create(exact->lattice, &params, copy));
    const lf_status status = lf_field_copy(*copy, exact);
    if (status != LF_ERR_NUMERIC || !params.reconstruct)
        return status;
    lf_field_destroy(*copy);
    return lf_links_sloppy(exact, precision, 0, copy);
}

lf_status lf_operator_check_links(const lf_field *model, const lf_field *links, const char *role)
{
    lf_context *context = model->owned.context;
    if (!links)
        return LF_REFUSE(context, "the %s links are NULL", role);
    if (links->lattice != model->lattice)
        return LF_REFUSE(context, "the %s links belong to another lattice than the operator", role);
    if (links->params.kind != LF_LINKS || links->params.nc != model->params.nc)
        return LF_REFUSE(context, "the %s links must be links of nc %d, but the field holds %s", role,
                         model->params.nc, lf_storage_describe(&links->params).text);
    return LF_OK;
}

/* Staggered phases negate every plaquette. Random links give a mean within a few times `noise` of zero. */
lf_status lf_operator_check_phases(const lf_field *links)
{
    double plaquette, norm;
    LF_TRY(lf_links_plaquette(links, &plaquette, NULL, NULL));
    if (!(plaquette < 0))
        return LF_OK;
    LF_TRY(lf_links_means(links, NULL, &norm, NULL));
    const double noise = 1 / (links->params.nc * sqrt(6 * (double)links->lattice->volume));
    if (plaquette / (norm * norm) > -fmax(0.1, 6 * noise))
        return LF_OK;
    return LF_FAIL(
        &links->owned.context->error, LF_ERR_NUMERIC,
        "the plaquette is %.3g, so the links carry other staggered phases than their field declares; "
        "set its \"phases\" to those in the array",
        plaquette);
}

lf_status lf_operator_check_idle(lf_context *context, int solves)
{
    return solves ? LF_FAIL(&context->error, LF_ERR_STATE,
                            "an operator's links cannot be replaced during its solve")
                  : LF_OK;
}
