/* Quenched updates for the Wilson action. */
#include "runtime/core/field.h"

#include <latforge/generate.h>
#include <latforge/links.h>

/* `args` starts with the links and a place for the direction. */
static lf_status update_all(const char *options, lf_arg *args)
{
    for (int turn = 0; turn < 8; turn++) {
        args[1] = lf_arg_integer("mu", turn / 2);
        LF_TRY(lf_kernel_run("link_heatbath", options, turn % 2 ? LF_ODD : LF_EVEN, args));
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
    LF_COLLECTIVE(lf_field_context(links), lf_links_heatbath(links, beta, seed, sweep));
    LF_TRY(lf_field_expect(links, LF_LINKS, __func__));
    lf_arg args[] = {lf_arg_field("u", links),       lf_arg_end(),
                     lf_arg_real("beta", beta),      lf_arg_integer("seed", (int64_t)seed),
                     lf_arg_integer("sweep", sweep), lf_arg_end()};
    lf_subject subject = lf_subject_of("beta, the seed or the sweep",
                                       (const uint64_t[]){seed, (uint64_t)sweep}, 2 * sizeof seed);
    subject.hash += 3 * lf_hash_bytes(&beta, sizeof beta);
    LF_TRY(lf_job_meet(links->owned.context, subject, NULL));
    LF_TRY(expect_special(links));
    LF_TRY(update_all(NULL, args));
    return lf_links_reunitarise(links, NULL);
}

lf_status lf_links_overrelax(lf_field *links)
{
    LF_COLLECTIVE(lf_field_context(links), lf_links_overrelax(links));
    LF_TRY(lf_field_expect(links, LF_LINKS, __func__));
    /* Nothing else here would notice a NaN, which would spread to every link. */
    LF_TRY(lf_links_are_special(links, LF_DOUBLE, &(bool){false}));
    return update_all("overrelax", (lf_arg[]){lf_arg_field("u", links), lf_arg_end(), lf_arg_end()});
}
