#include "cli/job.h"

#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>

bool cli_create_job(cli *c, lf_job_params params, lf_job **job)
{
    params.size = sizeof params;
    params.input = c->input_count ? c->inputs[0] : NULL;
    return cli_ok(c, lf_job_create(c->context, c->options, &params, job));
}

void cli_run_job(cli *c, lf_job *job, void (*report)(cli *c, const lf_job *job, bool has_succeeded))
{
    const lf_status status = lf_job_run(job);
    cli_clear_status();
    if (lf_job_describe(job)->has_results)
        report(c, job, !status);
    /* A report that fails, such as a plot that cannot be written, must not cost the job its files. */
    cli_ok(c, status ? status : lf_job_save(job));
}

void cli_report_links(cli *c, const lf_job_info *job, const char *name)
{
    const lf_context_info *info = lf_context_describe(c->context);
    const int *dims = lf_lattice_dims(job->lattice);
    cli_report_device(c);
    cli_put(c, "dims", cli_dims(dims));
    cli_put(c, "nc", json_integer(job->nc));
    cli_say(c, "%s: %dx%dx%dx%d, SU(%d), on %s (%s)\n", name, dims[0], dims[1], dims[2], dims[3], job->nc,
            info->backend_name, info->device_name);
    cli_report_part(c, job->lattice);
}

void cli_report_quark_job(cli *c, const lf_job_info *job)
{
    const lf_context_info *info = lf_context_describe(c->context);
    const int *dims = lf_lattice_dims(job->lattice);
    cli_report_device(c);
    cli_put(c, "dims", cli_dims(dims));
    cli_put(c, "plaquette", cli_number(job->plaquette));
    cli_say(c, "%s: %dx%dx%dx%d, checksum %s, plaquette %.10f\nAction %s, on %s (%s)\n", c->inputs[0],
            dims[0], dims[1], dims[2], dims[3], job->checksum, job->plaquette, cli_value(c, "action"),
            info->backend_name, info->device_name);
    cli_report_part(c, job->lattice);
}

void cli_show_eigen_progress(int64_t products, int found, void *unused)
{
    (void)unused;
    cli_status("%d eigenvectors after %" PRId64 " products", found, products);
}
