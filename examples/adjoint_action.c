/* Runs a job of hmc with a term of our own: S = -beta_A sum |Tr P|^2 / Nc^2, the plaquette in the adjoint
 * representation. */
#include <latforge/latforge.h>
#include <stdio.h>

static const double beta_adjoint = 0.5;

/* One launch gives the action, unless that is NULL, and adds `step` times the force. */
static lf_status launch(lf_field *momenta, const lf_field *links, double step, double *action)
{
    const double nc = lf_field_describe(links)->nc, factor = -beta_adjoint / (nc * nc);
    const lf_arg args[] = {lf_arg_field("u", links), lf_arg_field("h", momenta),
                           lf_arg_real("weight", 2 * factor * step), lf_arg_result("traces", action),
                           lf_arg_end()};
    const lf_status status = lf_kernel_run("adjoint_plaquette", NULL, LF_BOTH, args);
    if (!status && action)
        *action *= factor;
    return status;
}

static lf_status force(void *data, lf_field *momenta, const lf_field *links, double step)
{
    (void)data;
    return launch(momenta, links, step, NULL);
}

static lf_status value(void *data, const lf_field *links, double *action)
{
    (void)data;
    const lf_field_params params = {
        .size = sizeof params, .kind = LF_ALGEBRA, .nc = lf_field_describe(links)->nc};
    lf_field *unused = NULL;
    lf_status status = lf_field_create(lf_field_lattice(links), &params, &unused);
    if (!status)
        status = launch(unused, links, 0, action);
    lf_field_destroy(unused);
    return status;
}

int main(int argc, char **argv)
{
    lf_options *options = NULL;
    if (argc != 3 || lf_job_options("hmc", LF_AS_KEYWORDS, &options) ||
        lf_options_set(options, "job", argv[2])) {
        fprintf(stderr, "Usage: adjoint_action kernels/adjoint_plaquette.json JOB.json\n");
        lf_options_destroy(options);
        return 2;
    }
    lf_context *context;
    lf_job *job = NULL;
    const lf_action_term adjoint = {
        .size = sizeof adjoint, .name = "adjoint", .value = value, .force = force};
    const lf_job_params params = {
        .size = sizeof params, .terms = &(lf_hmc_term){.term = &adjoint}, .term_count = 1};
    const bool failed = lf_context_create(NULL, &context) || lf_kernel_define(context, argv[1]) ||
                        lf_job_create(context, options, &params, &job) || lf_job_run(job) || lf_job_save(job);
    const lf_hmc_result *result = lf_job_hmc_result(job);
    for (int i = 0; !failed && i < result->count && lf_context_describe(context)->rank == 0; i++)
        printf("dH = %.17g, plaquette = %.17g\n", result->trajectories[i].delta_h,
               result->trajectories[i].plaquette);
    if (failed)
        fprintf(stderr, "%s\n", lf_context_error(context));
    lf_context_destroy(context);
    lf_options_destroy(options);
    return failed;
}
