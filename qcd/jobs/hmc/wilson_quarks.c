/* Wilson and clover quarks in the job "hmc". Each pair of flavours has a term for each of its factors. */
#include "qcd/jobs/hmc/quarks.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <float.h>
#include <latforge/sea.h>

static const lf_option own_options[] = {
    {"hasenbusch", LF_OPTION_REALS, "K[,K...]", "heavier kappas, at which the determinant is split",
     .least = DBL_TRUE_MIN, .expected = "a list of positive kappas, in falling order"},
    {"hasenbusch-steps", LF_OPTION_INTEGERS, "N[,N...]", "of the factor that begins at each of those",
     .least = 1, .most = LF_MOST_JOB_STEPS, .expected = "a list of whole numbers from 1 to 100000",
     .needs = "hasenbusch"},
    {"force-tol", LF_OPTION_REAL, "T", "of the solves for the force", "1e-10", .least = DBL_TRUE_MIN,
     .most = 0.5, .expected = "a positive number up to 0.5"},
    {0},
};

static int length_of(const lf_options *options, const char *name)
{
    const lf_value *list = lf_options_value(options, name, 0);
    return list ? list->count : 0;
}

static lf_status check(lf_options *options, lf_error *error)
{
    const lf_value *smearing = lf_options_value(options, "smear-links", 0);
    const int flavours = (int)lf_options_integer(options, "flavours"),
              kappas = length_of(options, "hasenbusch"), steps = length_of(options, "hasenbusch-steps");
    if (flavours % 2)
        return LF_BAD_KEY(error, "flavours", "flavours is %d, but Wilson and clover quarks come in pairs",
                          flavours);
    if (smearing && smearing->integer != LF_SMEAR_STOUT)
        return LF_BAD_KEY(error, "smear_links", "smear_links is %s, but only stout smearing has a force",
                          lf_options_text(options, "smear-links", 0));
    if (lf_options_integer(options, "solver") == LF_MULTIGRID)
        return LF_BAD_KEY(error, "solver", "solver is multigrid, which sea quarks cannot use; leave it out");
    if (steps && steps != kappas)
        return LF_BAD_KEY(error, "hasenbusch_steps",
                          "hasenbusch_steps has %d numbers; expected one for each of the %d in hasenbusch",
                          steps, kappas);
    return LF_OK;
}

/* The lightest factor takes the quark's own steps, and by default the others do too. */
static lf_hmc_term time_scale_of_factor(const lf_options *options, int j)
{
    const lf_value *steps = lf_options_value(options, "hasenbusch-steps", 0);
    lf_hmc_term scale = lf_time_scale_of(options);
    scale.steps = j && steps ? (int)steps->numbers[j - 1] : scale.steps;
    return scale;
}

static int most_steps(const lf_options *options)
{
    int most = 0;
    for (int j = 0; j <= length_of(options, "hasenbusch"); j++) {
        const int steps = time_scale_of_factor(options, j).steps;
        most = steps > most ? steps : most;
    }
    return most;
}

static lf_status sea_params_of(lf_context *context, lf_options *options, lf_wilson_sea_params *params)
{
    lf_quark_params quark = {.size = sizeof quark};
    lf_solve_params solve = {.size = sizeof solve};
    if (lf_options_quark_params(options, &quark) || lf_options_solve_params(options, &solve))
        return LF_REFUSE(context, "%s", lf_options_error(options));
    const lf_value *smearing = lf_options_value(options, "smear-links", 0),
                   *kappas = lf_options_value(options, "hasenbusch", 0);
    *params = (lf_wilson_sea_params){.size = sizeof *params,
                                     .kappa = quark.kappa,
                                     .csw = quark.csw,
                                     .anisotropy = quark.anisotropy,
                                     .theta = {quark.theta[0], quark.theta[1], quark.theta[2]},
                                     .periodic_time = quark.periodic_time,
                                     .stout_steps = smearing ? (int)smearing->numbers[0] : 0,
                                     .stout_rho = smearing ? smearing->numbers[1] : 0,
                                     .hasenbusch = kappas ? kappas->numbers : NULL,
                                     .hasenbusch_count = kappas ? kappas->count : 0,
                                     .tolerance = solve.tolerance,
                                     .force_tolerance = lf_options_real(options, "force-tol"),
                                     .max_iterations = solve.max_iterations,
                                     .inner = solve.inner,
                                     .method = solve.method};
    return LF_OK;
}

static lf_status add_pair(lf_hmc_action *action, const lf_field *links, lf_options *options)
{
    lf_frame frame = lf_enter_locally(action->context);
    lf_wilson_sea_params params;
    lf_action_term *terms;
    LF_STEP(sea_params_of(action->context, options, &params));
    LF_STEP(LF_BORROW(action->context, terms, params.hasenbusch_count + 1));
    terms->size = sizeof *terms;
    LF_STEP(lf_wilson_sea_terms(links, &params, terms));
    lf_status status = LF_OK;
    for (int j = 0; j <= params.hasenbusch_count; j++)
        if (status)
            terms[j].destroy(terms[j].data);
        else
            status = lf_hmc_action_add(action, &terms[j], time_scale_of_factor(options, j));
    return lf_leave(&frame, status);
}

static lf_status add_terms(lf_hmc_action *action, const lf_field *links, lf_options *const *quarks, int count)
{
    for (int i = 0; i < count; i++)
        for (uint64_t pairs = lf_options_integer(quarks[i], "flavours") / 2; pairs; pairs--)
            LF_TRY(add_pair(action, links, quarks[i]));
    return LF_OK;
}

const lf_sea_family lf_wilson_family = {
    .actions = 1 << LF_FERMION_WILSON | 1 << LF_FERMION_CLOVER,
    .solve_options = "kappa csw anisotropy time-bc theta smear-links solver tol inner max-iterations",
    .options = own_options,
    .check = check,
    .most_steps = most_steps,
    .add_terms = add_terms};
