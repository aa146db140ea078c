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

lf_status lf_links_heatbath(lf_field *links, double beta, uint64_t seed, int64_t sweep)
{
    LF_COLLECTIVE(lf_field_context(links), lf_links_heatbath(links, beta, seed, sweep));
    LF_TRY(lf_field_expect(links, LF_LINKS, __func__));
    lf_arg args[] = {lf_arg_field("u", links),       lf_arg_end(),
                     lf_arg_real("beta", beta),      lf_arg_integer("seed", (int64_t)seed),
                     lf_arg_integer("sweep", sweep), lf_arg_end()};
    for (int i = 2; args[i].kind; i++)
        lf_job_note(links->owned.context, &args[i].as, sizeof(int64_t));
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
