/* Quenched updates for the Wilson action. */
#include "launchers.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"
#include "runtime/field/field.h"

#include <latforge/generate.h>
#include <latforge/links.h>

/* Links of one direction and parity share no plaquette, so they are updated together. */
static lf_status update_all(lf_link_heatbath_args args)
{
    for (args.mu = 0; args.mu < 4; args.mu++) {
        LF_TRY(lf_launch_link_heatbath(&args, lf_on(LF_EVEN)));
        LF_TRY(lf_launch_link_heatbath(&args, lf_on(LF_ODD)));
    }
    return LF_OK;
}

/* Reunitarising would otherwise turn any links into a configuration that seems sound. The bound is loose,
 * since the links may have come from a file in a lower precision. */
static lf_status expect_special(const lf_field *links)
{
    const lf_precision own = links->params.precision;
    bool is_special = false;
    const lf_status status = lf_links_are_special(links, own > LF_HALF ? own : LF_HALF, &is_special);
    if (status ? status != LF_ERR_NUMERIC : is_special)
        return status;
    return LF_FAIL(&links->owned.context->error, LF_ERR_NUMERIC,
                   "the heatbath needs links in SU(%d), and some of these are %s", links->params.nc,
                   status ? "not finite" : "further from it than rounding explains");
}

lf_status lf_links_heatbath(lf_field *links, double beta, uint64_t seed, int64_t sweep)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_agreement agreement = lf_agreement_on("beta, the seed or the sweep",
                                             (const uint64_t[]){seed, (uint64_t)sweep}, 2 * sizeof seed);
    agreement.hash += 3 * lf_hash_bytes(&beta, sizeof beta);
    LF_STEP(lf_ranks_agree(&links->owned.context->ranks, agreement, NULL));
    LF_STEP(expect_special(links));
    LF_STEP(
        update_all((lf_link_heatbath_args){.u = links, .beta = beta, .seed = (int64_t)seed, .sweep = sweep}));
    return lf_leave(&frame, lf_links_reunitarise(links, NULL));
}

lf_status lf_links_overrelax(lf_field *links)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    /* Nothing else here would notice a NaN, which would spread to every link. */
    LF_STEP(lf_links_are_special(links, LF_DOUBLE, &(bool){false}));
    return lf_leave(&frame, update_all((lf_link_heatbath_args){.u = links, .with.overrelax = true}));
}
