/* Running one of the library's jobs as a command. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/cli.h"

/* Creates the command's job on its input, in the open context. `params` has the job's callback. */
bool cli_create_job(cli *c, lf_job_params params, lf_job **job);

/* Runs the job, and has `report` show its results, even if it fell short. Saves it if it did not. */
void cli_run_job(cli *c, lf_job *job, void (*report)(cli *c, const lf_job *job, bool has_succeeded));

/* Reports the lattice, the colours and the device of a job on the links that go by `name`. */
void cli_report_links(cli *c, const lf_job_info *job, const char *name);

/* Reports the links, the action and the device of a job that has an action. */
void cli_report_quark_job(cli *c, const lf_job_info *job);

/* The `progress` callback of the eigensolver. */
void cli_show_eigen_progress(int64_t products, int found, void *unused);

#endif
