/* latforge eigen: prints what the library's job finds. */
#include "cli/command_line.h"
#include "cli/commands/commands.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>

/* With several slices, each key has a list for each. */
static void report_slice(cli *c, const lf_eigenvectors_info *set, int slice)
{
    const double *values = set->values + (size_t)slice * (size_t)set->count,
                 *residuals = set->residuals + (size_t)slice * (size_t)set->count;
    (set->slices > 1 ? cli_append : cli_put)(c, "eigenvalues", cli_numbers(values, set->count));
    (set->slices > 1 ? cli_append : cli_put)(c, "residuals", cli_numbers(residuals, set->count));
    if (set->slices > 1)
        cli_say(c, "\nTime slice %d", slice);
    cli_say(c, "\n%5s  %-21s  %s\n", "n", "eigenvalue", "residual");
    for (int i = 0; i < set->count; i++)
        cli_say(c, "%5d  %.15e  %.1e\n", i, values[i], residuals[i]);
}

static void report_results(cli *c, const lf_job *job, bool has_succeeded)
{
    const lf_eigenvectors_info *set = lf_eigenvectors_describe(lf_job_eigenvectors(job));
    const char *precision = cli_choice_name(c, "precision", lf_field_describe(set->vectors)->precision);
    for (int slice = 0; slice < set->slices; slice++)
        report_slice(c, set, slice);
    cli_put(c, "converged", json_boolean(has_succeeded));
    cli_put(c, "precision", json_string(precision));
    cli_put(c, "products", json_integer(set->products));
    cli_put(c, "seconds", cli_number(set->seconds));
    cli_put(c, "peak_bytes", json_integer((json_int_t)lf_context_describe(c->context)->peak_bytes));
    cli_say(c, "\n%s%d eigenvectors in %s precision, from %" PRId64 " products in %.3f s\n",
            has_succeeded ? "" : "NOT CONVERGED: ", set->count, precision, set->products, set->seconds);
}

static void run(cli *c)
{
    lf_job *job;
    if (!cli_open(c, c->backend) ||
        !cli_create_job(c, (lf_job_params){.eigen_progress = cli_show_eigen_progress}, &job))
        return;
    cli_report_quark_job(c, lf_job_describe(job));
    cli_status("preparing the operator");
    cli_run_job(c, job, report_results);
}

const cli_command cli_eigen = {
    "eigen", "FILE",         "Find the lowest or highest eigenvalues and eigenvectors of an operator",
    run,     ONE_GAUGE_FILE, .least_operands = 1};
