/* From the options of qcd/dirac/quark_options.c to the parameters of an operator, its sources and its solver.
 */
#include "qcd/jobs/options.h"
#include "runtime/core/params.h"

/* `params` starts with its size, and `ours` is a whole struct of that type. */
static lf_status export_params(lf_options *options, void *params, const void *ours, size_t size)
{
    const size_t stated = params ? *(const size_t *)params : 0;
    if (stated < sizeof stated || stated > size)
        return LF_FAIL(&options->error, LF_ERR_ARGUMENT,
                       "the size member of the parameters is %zu; set it to the struct's sizeof", stated);
    lf_params_export(params, ours);
    return LF_OK;
}

static bool is_domain_wall(const lf_options *options)
{
    return lf_options_integer(options, "action") == LF_FERMION_MOBIUS;
}

static lf_status check_domain_wall(lf_options *options)
{
    const lf_value *masses = lf_options_value(options, "mass", 0);
    const int ls = (int)lf_options_integer(options, "ls");
    if (ls % 2)
        return LF_FAIL(&options->error, LF_ERR_ARGUMENT, "%s is %d; it must be even",
                       lf_options_label(options, "ls"), ls);
    if (masses && masses->count > 1)
        return LF_FAIL(&options->error, LF_ERR_ARGUMENT, "%s has %d numbers; domain-wall quarks take one",
                       lf_options_label(options, "mass"), masses->count);
    return LF_OK;
}

lf_status lf_options_quark_params(lf_options *options, lf_quark_params *params)
{
    LF_NEED_HANDLE(options);
    const lf_value *theta = lf_options_value(options, "theta", 0);
    if (theta && theta->count != 3)
        return LF_FAIL(&options->error, LF_ERR_ARGUMENT,
                       "%s has %d numbers; expected one each for x, y and z",
                       lf_options_label(options, "theta"), theta->count);
    if (is_domain_wall(options))
        LF_TRY(check_domain_wall(options));
    const double *angles = theta ? theta->numbers : (const double[3]){0};
    const lf_quark_params p = {.action = (lf_fermion)lf_options_integer(options, "action"),
                               .periodic_time = lf_options_integer(options, "time-bc"),
                               .u0 = lf_options_real(options, "u0"),
                               .naik_epsilon = lf_options_real(options, "naik-epsilon"),
                               .kappa = lf_options_real(options, "kappa"),
                               .csw = lf_options_real(options, "csw"),
                               .has_csw = lf_options_value(options, "csw", 0),
                               .mu = lf_options_real(options, "mu"),
                               .anisotropy = lf_options_real(options, "anisotropy"),
                               .cf = lf_options_real(options, "cf"),
                               .theta = {angles[0], angles[1], angles[2]},
                               .mass = is_domain_wall(options) ? lf_options_real(options, "mass") : 0,
                               .epsilon = lf_options_real(options, "epsilon"),
                               .m5 = lf_options_real(options, "m5"),
                               .b5 = lf_options_real(options, "b5"),
                               .c5 = lf_options_real(options, "c5"),
                               .ls = (int)lf_options_integer(options, "ls")};
    return export_params(options, params, &p, sizeof p);
}

lf_status lf_options_source_params(lf_options *options, lf_source_params *params)
{
    LF_NEED_HANDLE(options);
    lf_source_params p = {.shape = (lf_source_shape)lf_options_integer(options, "source"),
                          .ns = lf_fermion_spins((lf_fermion)lf_options_integer(options, "action")),
                          .smearing_alpha = lf_options_real(options, "wuppertal"),
                          .smearing_steps = (int)lf_options_integer(options, "wuppertal")};
    p.two_link = p.ns == 1 && lf_options_given(options, "action");
    const lf_value *source = lf_options_value(options, "source", 0);
    if (lf_options_coordinates(options, "source", 0, p.position)) {
        p.seed = source->seed;
        p.gamma = (int)source->numbers[LF_SOURCE_GAMMA_PLACE];
        for (int k = 0; k < 3; k++)
            p.momentum[k] = (int)source->numbers[LF_SOURCE_MOMENTUM_PLACE + k];
    }
    return export_params(options, params, &p, sizeof p);
}

lf_status lf_options_solve_params(lf_options *options, lf_solve_params *params)
{
    LF_NEED_HANDLE(options);
    const lf_value *masses = is_domain_wall(options) ? NULL : lf_options_value(options, "mass", 0);
    const lf_solve_params p = {.masses = masses ? masses->numbers : NULL,
                               .mass_count = masses ? masses->count : 0,
                               .method = (lf_krylov_method)lf_options_integer(options, "solver"),
                               .schur = (lf_schur_form)lf_options_integer(options, "schur"),
                               .tolerance = lf_options_real(options, "tol"),
                               .residual_only = lf_options_given(options, "residual-only"),
                               .heavy_quark_tolerance = lf_options_real(options, "heavy-quark-tol"),
                               .inner = (lf_precision)lf_options_integer(options, "inner"),
                               .normal = (lf_normal_form)lf_options_integer(options, "normal"),
                               .max_iterations = (int64_t)lf_options_integer(options, "max-iterations")};
    return export_params(options, params, &p, sizeof p);
}

lf_status lf_options_multigrid_params(lf_options *options, lf_multigrid_params *params)
{
    LF_NEED_HANDLE(options);
    const lf_value *vectors = lf_options_value(options, "vectors", 0);
    const int blocks = lf_options_given(options, "blocks"), counts = vectors ? vectors->count : 0;
    const lf_krylov_method method = (lf_krylov_method)lf_options_integer(options, "solver");
    const char *label = lf_options_label(options, blocks > counts ? "blocks" : "vectors");
    if (blocks >= LF_MAX_LEVELS || counts >= LF_MAX_LEVELS)
        return LF_FAIL(&options->error, LF_ERR_ARGUMENT, "%s has too many values; allowed: up to %d", label,
                       LF_MAX_LEVELS - 1);
    if ((blocks || counts) && method && method != LF_MULTIGRID)
        return LF_FAIL(&options->error, LF_ERR_ARGUMENT, "%s is for multigrid, but the solver is %s", label,
                       lf_options_text(options, "solver", 0));
    lf_multigrid_params p = {0};
    for (int level = 0; level < blocks; level++)
        lf_options_coordinates(options, "blocks", level, p.blocks[level]);
    for (int level = 0; level < counts; level++)
        p.vectors[level] = (int)vectors->numbers[level];
    return export_params(options, params, &p, sizeof p);
}
