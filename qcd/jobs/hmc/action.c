#include "qcd/jobs/hmc/action.h"

#include "qcd/gauge/paths.h"
#include "qcd/jobs/hmc/plan.h"
#include "runtime/field/field.h"

#include <stdlib.h>

lf_hmc_term lf_time_scale_of(const lf_options *options)
{
    return (lf_hmc_term){.integrator = (lf_integrator)lf_options_integer(options, "integrator"),
                         .steps = (int)lf_options_integer(options, "steps")};
}

static void destroy_term(const lf_action_term *term)
{
    if (term->destroy)
        term->destroy(term->data);
}

lf_status lf_hmc_action_add(lf_hmc_action *action, const lf_action_term *term, lf_hmc_term scale)
{
    const size_t count = (size_t)action->count + 1;
    lf_hmc_term *scales = realloc(action->scales, count * sizeof *scales);
    action->scales = scales ? scales : action->scales;
    lf_action_term *terms = scales ? realloc(action->terms, count * sizeof *terms) : NULL;
    if (!terms) {
        destroy_term(term);
        return LF_NO_MEMORY(&action->context->error);
    }
    action->terms = terms;
    terms[action->count] = *term;
    scales[action->count++] = scale;
    for (size_t i = 0; i < count; i++)
        scales[i].term = &terms[i];
    return LF_OK;
}

static lf_status add_gauge_term(lf_hmc_action *action, const lf_hmc_plan *plan, int nc)
{
    const lf_options *o = plan->gauge;
    const lf_gauge_kind kind = (lf_gauge_kind)lf_options_integer(o, "action");
    const double beta = lf_options_real(o, "beta");
    lf_gauge_action *gauge = &action->gauge;
    gauge->size = sizeof *gauge;
    LF_TRY(lf_gauge_action_init(action->context, gauge, kind, beta, lf_options_real(o, "u0"),
                                (int)lf_options_integer(o, "flavours")));
    if (kind >= LF_GAUGE_ONE_LOOP && nc != 3)
        lf_context_warn(action->context, "the coefficients of the one-loop actions are those of SU(3)");
    gauge->rectangle += beta * lf_options_real(o, "rectangle");
    gauge->twisted += beta * lf_options_real(o, "twisted");
    gauge->loops = plan->loops;
    gauge->weights = plan->weights;
    gauge->count = plan->loop_count;
    lf_action_term term = {.size = sizeof term};
    LF_TRY(lf_gauge_action_term(action->context, gauge, &term));
    return lf_hmc_action_add(action, &term, lf_time_scale_of(o));
}

/* Adds the family of that quark, unless an earlier one belongs to it. */
static lf_status add_family(lf_hmc_action *action, const lf_hmc_plan *plan, int first, const lf_field *links)
{
    const lf_sea_family *family = plan->quarks[first].family;
    lf_options *members[LF_MOST_SEA_QUARKS];
    int count = 0;
    for (int i = 0; i < plan->quark_count; i++) {
        if (plan->quarks[i].family != family)
            continue;
        if (i < first)
            return LF_OK;
        members[count++] = plan->quarks[i].options;
    }
    return family->add_terms(action, links, members, count);
}

lf_status lf_hmc_action_build(lf_hmc_action *action, const lf_hmc_plan *plan, const lf_field *links)
{
    for (int i = 0; i < plan->loop_count; i++)
        LF_TRY(lf_path_check_closed(links->lattice, plan->loops[i]));
    LF_TRY(add_gauge_term(action, plan, links->params.nc));
    for (int i = 0; i < plan->quark_count; i++)
        LF_TRY(add_family(action, plan, i, links));
    return LF_OK;
}

void lf_hmc_action_free(lf_hmc_action *action)
{
    for (int i = 0; i < action->count; i++)
        destroy_term(&action->terms[i]);
    free(action->terms);
    free(action->scales);
}
