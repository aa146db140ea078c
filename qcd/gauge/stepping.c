#include "qcd/gauge/stepping.h"

#include "launchers.h"
#include "runtime/algebra/link_format.h"

static lf_status check_fields(const lf_field *out, const lf_field *in, const char *name)
{
    lf_context *context = in->owned.context;
    LF_TRY(LF_NOT_NULL(context, out));
    LF_TRY(lf_field_expect(out, LF_LINKS, name));
    LF_TRY(lf_lattice_expect_plain(in->lattice, name));
    if (in->params.nc < 2)
        return LF_REFUSE(context, "%s needs an nc of at least 2, and the links have %d", name, in->params.nc);
    if (out->lattice != in->lattice || out->params.nc != in->params.nc)
        return LF_REFUSE(context, "%s needs an output with the lattice and the nc of its input", name);
    return LF_OK;
}

/* The bound on SU(Nc) is loose, since the links may have come from a lower precision. */
static lf_status check_values(const lf_field *links, lf_precision given, lf_stepping_rules rules)
{
    lf_context *context = links->owned.context;
    lf_link_survey survey;
    bool is_special;
    LF_TRY(lf_links_survey(links, 1, &survey));
    if (!rules.is_spatial && survey.largest_across_time == 0)
        return LF_REFUSE(context, "%s needs periodic links, and these have open boundaries in time",
                         rules.name);
    LF_TRY(lf_links_are_special(links, given > LF_HALF ? given : LF_HALF, &is_special));
    if (rules.needs_special && !is_special)
        return LF_FAIL(&context->error, LF_ERR_NUMERIC,
                       "%s needs links in SU(%d), and some are further from it than rounding explains",
                       rules.name, links->params.nc);
    return LF_OK;
}

lf_status lf_stepping_start(lf_stepping *s, const lf_field *out, const lf_field *in, lf_stepping_rules rules)
{
    LF_TRY(check_fields(out, in, rules.name));
    LF_TRY(check_values(in, in->params.precision, rules));
    bool has_two_rows = false;
    if (rules.takes_two_rows && !rules.is_spatial && in->params.nc == 3)
        LF_TRY(lf_links_are_special(in, LF_DOUBLE, &has_two_rows));
    const lf_field_params params = {.size = sizeof params,
                                    .kind = LF_LINKS,
                                    .nc = in->params.nc,
                                    .reconstruct = has_two_rows ? 12 : 0,
                                    .contents = LF_UNINITIALISED};
    LF_TRY(lf_borrow_field(in->lattice, &params, &s->now));
    LF_TRY(lf_borrow_field(in->lattice, &params, &s->next));
    /* lf_field_copy() would fit a scale, which rounding could move off 1. */
    return lf_launch_copy_links(&(lf_copy_links_args){.out = s->now, .in = in}, lf_on(LF_BOTH));
}

lf_status lf_stepping_finish(const lf_stepping *s, lf_field *out, const lf_field *in)
{
    LF_TRY(lf_field_copy(out, s->now));
    lf_field_inherit_origin(out, in);
    return LF_OK;
}
