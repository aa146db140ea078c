#include "qcd/gauge/overrelax.h"

#include "launchers.h"
#include "qcd/gauge/fixing.h"
#include "qcd/gauge/gauge_measure.h"

#include <latforge/links.h>

enum { SWEEPS_BETWEEN_REUNITARISING = 20 };

static lf_status hit_parity(const lf_fixing *f, lf_parity parity, bool measures)
{
    const lf_hit_form form = f->params.form;
    double *trace = measures ? f->estimate.functional : NULL, *theta = measures ? f->estimate.theta : NULL;
    if (form == LF_HIT_DEFERRED) {
        const lf_gauge_relax_args args = {.u = f->u,
                                          .g = f->g,
                                          .around = f->g,
                                          .boost = f->params.boost,
                                          .trace = trace,
                                          .theta = theta,
                                          .with.coulomb = f->estimate.is_coulomb};
        return lf_launch_gauge_relax(&args, lf_on(parity));
    }
    const lf_gauge_hit_args args = {
        .u = f->u,
        .g = f->g,
        .boost = f->params.boost,
        .trace = trace,
        .theta = theta,
        .with = {.coulomb = f->estimate.is_coulomb,
                 .track = f->g,
                 .eight = form == LF_HIT_REDUCE_8 || form == LF_HIT_TURNS_8 || form == LF_HIT_ATOMIC_8,
                 .turns = form == LF_HIT_TURNS_4 || form == LF_HIT_TURNS_8,
                 .atomic = form == LF_HIT_ATOMIC_4 || form == LF_HIT_ATOMIC_8}};
    return lf_launch_gauge_hit(&args, lf_on(parity));
}

lf_status lf_overrelax_reunitarise(const lf_fixing *f)
{
    if (f->params.form != LF_HIT_DEFERRED && f->is_special)
        LF_TRY(lf_links_reunitarise(f->u, NULL));
    return f->g ? lf_links_reunitarise(f->g, NULL) : LF_OK;
}

lf_status lf_overrelax_sweep(const lf_fixing *f)
{
    if (f->sweeps && f->sweeps % SWEEPS_BETWEEN_REUNITARISING == 0)
        LF_TRY(lf_overrelax_reunitarise(f));
    const lf_parity second = (lf_parity)(f->params.first_parity ^ LF_BOTH);
    LF_TRY(hit_parity(f, f->params.first_parity, false));
    LF_TRY(hit_parity(f, second, true));
    lf_gauge_slices_normalise(&f->estimate, f->u->params.nc, second);
    return LF_OK;
}
