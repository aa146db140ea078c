#include "cli/job.h"

#include "cli/report.h"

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
    if (cli_ok(c, status))
        cli_ok(c, lf_job_save(job));
}
