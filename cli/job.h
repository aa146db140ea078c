/* Running one of the library's jobs as a command. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/cli.h"

/* Creates the command's job on its input, in the open context. `params` has the job's callback. */
bool cli_create_job(cli *c, lf_job_params params, lf_job **job);

/* Runs the job, and has `report` show its results, even if it fell short. Saves it if it did not. */
void cli_run_job(cli *c, lf_job *job, void (*report)(cli *c, const lf_job *job, bool has_succeeded));

#endif
