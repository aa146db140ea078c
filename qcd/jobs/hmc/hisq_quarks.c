/* HISQ quarks in the job "hmc". Those that differ in nothing but their mass, flavours and Naik epsilon share
 * a term. */
#include "qcd/jobs/hmc/plan.h"

#include <float.h>
#include <latforge/sea.h>
#include <string.h>

static const lf_option options[] = {
    {"force-tol", LF_OPTION_REAL, "T", "of the solves for the force", "1e-8", .least = DBL_TRUE_MIN,
     .most = 0.5, .expected = "a positive number up to 0.5"},
    {"force-filter", LF_OPTION_REAL, "D",
     "bounds the force where a smeared link is nearly singular; 0 is none", "5e-5", .most = 1,
     .expected = "0 to 1"},
    {"rationals", LF_OPTION_PATH, "FILE",
     .help = "MILC's file of rational functions, instead of the next four"},
    {"regulator", LF_OPTION_REAL, "M", "preconditions quarks of up to half this mass; 0 is none", "0.2",
     .most = 1e3, .expected = "0 to 1000"},
    {"spectrum-top", LF_OPTION_REAL, "X", "of the range of the rational functions", "64", .least = 1,
     .most = 1e6, .expected = "1 to 1e6"},
    {"rational-error", LF_OPTION_REAL, "E", "of those for the heat bath and the action", "1e-10",
     .least = 1e-15, .most = 0.1, .expected = "1e-15 to 0.1"},
    {"force-rational-error", LF_OPTION_REAL, "E", "of those for the force", "1e-8", .least = 1e-15,
     .most = 0.1, .expected = "1e-15 to 0.1"},
    {0},
};

static lf_status check(lf_options *o, lf_error *error)
{
    static const char *const keys[] = {"regulator", "spectrum_top", "rational_error", "force_rational_error"};
    for (int i = 0; i < LF_COUNT(keys); i++)
        if (lf_options_given(o, "rationals") && lf_options_given(o, keys[i]))
            return LF_BAD_KEY(error, keys[i], "%s does not apply to rational functions from a file", keys[i]);
    return LF_OK;
}

static bool share_a_term(const lf_options *a, const lf_options *b)
{
    const lf_names own = lf_names_from("mass flavours naik-epsilon");
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(a, i)); i++) {
        const char *first = lf_options_text(a, row->name, 0), *second = lf_options_text(b, row->name, 0);
        if (!lf_names_find(&own, row->name) && strcmp(first ? first : "", second ? second : "") != 0)
            return false;
    }
    return true;
}

/* In the library, 0 is the default and a negative number is none. */
static double or_none(double value)
{
    return value != 0 ? value : -1;
}

static lf_status add_term(lf_hmc_action *action, const lf_field *links, lf_options *o,
                          const lf_hisq_quark *quarks, int count)
{
    lf_quark_params dirac = {.size = sizeof dirac};
    lf_solve_params solve = {.size = sizeof solve};
    if (lf_options_quark_params(o, &dirac) || lf_options_solve_params(o, &solve))
        return LF_REFUSE(action->context, "%s", lf_options_error(o));
    lf_hisq_sea_params params = {.size = sizeof params,
                                 .quarks = quarks,
                                 .quark_count = count,
                                 .rationals = lf_options_text(o, "rationals", 0),
                                 .filter = or_none(lf_options_real(o, "force-filter")),
                                 .periodic_time = dirac.periodic_time,
                                 .theta = {dirac.theta[0], dirac.theta[1], dirac.theta[2]},
                                 .tolerance = solve.tolerance,
                                 .force_tolerance = lf_options_real(o, "force-tol"),
                                 .max_iterations = solve.max_iterations,
                                 .inner = solve.inner,
                                 .normal = solve.normal};
    if (!params.rationals) {
        params.regulator = or_none(lf_options_real(o, "regulator"));
        params.top = lf_options_real(o, "spectrum-top");
        params.error = lf_options_real(o, "rational-error");
        params.force_error = lf_options_real(o, "force-rational-error");
    }
    lf_action_term term = {.size = sizeof term};
    LF_TRY(lf_hisq_sea_term(links, &params, &term));
    return lf_hmc_action_add(action, &term, lf_time_scale_of(o));
}

static lf_status add_terms(lf_hmc_action *action, const lf_field *links, lf_options *const *quarks, int count)
{
    bool is_taken[LF_MOST_SEA_QUARKS] = {false};
    for (int first = 0; first < count; first++) {
        lf_hisq_quark members[LF_MOST_SEA_QUARKS];
        int taken = 0;
        for (int i = first; i < count; i++) {
            if (is_taken[i] || !share_a_term(quarks[first], quarks[i]))
                continue;
            is_taken[i] = true;
            members[taken++] = (lf_hisq_quark){lf_options_real(quarks[i], "mass"),
                                               lf_options_real(quarks[i], "naik-epsilon"),
                                               (int)lf_options_integer(quarks[i], "flavours")};
        }
        if (taken)
            LF_TRY(add_term(action, links, quarks[first], members, taken));
    }
    return LF_OK;
}

const lf_sea_family lf_hisq_family = {.actions = 1 << LF_FERMION_HISQ,
                                      .solve_options =
                                          "mass naik-epsilon time-bc theta tol inner normal max-iterations",
                                      .options = options,
                                      .check = check,
                                      .add_terms = add_terms};
