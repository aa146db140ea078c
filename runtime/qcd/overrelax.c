/* Gauge fixing by overrelaxation: one parity and then the other, whose sums give the estimates. */
#include "runtime/qcd/fixing.h"

#include <latforge/links.h>

enum { SWEEPS_BETWEEN_TIDYING = 20 };

static lf_status hit_parity(const lf_fixing *f, lf_parity parity, bool measures)
{
    static const char *const forms[] = {[LF_HIT_DEFERRED] = "",
                                        [LF_HIT_REDUCE_4] = "",
                                        [LF_HIT_REDUCE_8] = "eight",
                                        [LF_HIT_TURNS_4] = "turns",
                                        [LF_HIT_TURNS_8] = "turns eight",
                                        [LF_HIT_ATOMIC_4] = "atomic",
                                        [LF_HIT_ATOMIC_8] = "atomic eight"};
    const bool in_place = f->params.form != LF_HIT_DEFERRED;
    char options[64];
    snprintf(options, sizeof options, "%s %s %s", f->estimate.option, forms[f->params.form],
             in_place && f->g ? "track" : "");
    const lf_arg args[] = {lf_arg_field("u", f->u),
                           lf_arg_real("boost", f->params.boost),
                           lf_arg_result("trace", measures ? f->estimate.functional : NULL),
                           lf_arg_result("theta", measures ? f->estimate.theta : NULL),
                           f->g ? lf_arg_field("g", f->g) : lf_arg_end(),
                           in_place ? lf_arg_end() : lf_arg_field("around", f->g),
                           lf_arg_end()};
    return lf_kernel_run(in_place ? "gauge_hit" : "gauge_relax", options, parity, args);
}

lf_status lf_overrelax_tidy(const lf_fixing *f)
{
    if (f->params.form != LF_HIT_DEFERRED && f->is_special)
        LF_TRY(lf_links_reunitarise(f->u, NULL));
    return f->g ? lf_links_reunitarise(f->g, NULL) : LF_OK;
}

lf_status lf_overrelax_sweep(const lf_fixing *f)
{
    if (f->sweeps && f->sweeps % SWEEPS_BETWEEN_TIDYING == 0)
        LF_TRY(lf_overrelax_tidy(f));
    const lf_parity second = (lf_parity)(f->params.first_parity ^ LF_BOTH);
    LF_TRY(hit_parity(f, f->params.first_parity, false));
    LF_TRY(hit_parity(f, second, true));
    lf_gauge_slices_normalise(&f->estimate, f->u->params.nc, second);
    return LF_OK;
}
