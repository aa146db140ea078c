#include "qcd/gauge/observables.h"

#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"

#include <math.h>
#include <string.h>

lf_status lf_links_in_double(const lf_field *links, const lf_field **whole)
{
    *whole = links;
    if (links->params.precision == LF_DOUBLE && !links->params.reconstruct &&
        links->params.order == LF_NATIVE)
        return LF_OK;
    lf_field *copy;
    LF_TRY(lf_borrow_like(links, LF_DOUBLE, LF_BOTH, &copy));
    *whole = copy;
    return lf_field_copy(copy, links);
}

lf_status lf_links_energy(const lf_field *links, lf_observables *o)
{
    double spatial = 0, temporal = 0, energy = 0, charge = 0;
    const lf_gauge_energy_args args = {
        .u = links, .spatial = &spatial, .temporal = &temporal, .energy = &energy, .charge = &charge};
    LF_TRY(lf_launch_gauge_energy(&args, lf_on(LF_BOTH)));
    const double nc = links->params.nc, volume = (double)links->lattice->volume;
    o->plaquette_spatial = spatial / (3 * nc * volume);
    o->plaquette_temporal = temporal / (3 * nc * volume);
    o->plaquette = (o->plaquette_spatial + o->plaquette_temporal) / 2;
    o->energy_plaquette = 12 * nc * (1 - o->plaquette);
    o->energy_clover = energy / volume;
    o->charge = charge / (4 * M_PI * M_PI);
    return LF_OK;
}

lf_status lf_links_observe(const lf_field *links, lf_observables *observables)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    LF_STEP(LF_NOT_NULL(context, observables));
    LF_STEP(lf_lattice_expect_plain(links->lattice, __func__));
    lf_observables o;
    LF_STEP(lf_params_start_report(context, &o, sizeof o, observables, "lf_observables"));
    LF_STEP(lf_links_in_double(links, &links));
    LF_STEP(lf_links_energy(links, &o));
    LF_STEP(lf_links_means(links, &o.link_trace, NULL, NULL));
    const size_t slices = (size_t)links->lattice->shape.dims[3];
    char *round_time;
    LF_STEP(LF_BORROW(context, round_time, slices + 1));
    LF_STEP(lf_links_path_trace(links, memset(round_time, 't', slices), &o.polyakov));
    lf_params_export(observables, &o);
    return lf_leave(&frame, LF_OK);
}
