/* A job file of "hmc", once it has been read and checked. */
#ifndef LF_QCD_JOBS_HMC_PLAN_H
#define LF_QCD_JOBS_HMC_PLAN_H

#include "qcd/jobs/hmc/quarks.h"
#include "qcd/jobs/job_file.h"

enum { LF_MOST_SEA_QUARKS = 64, LF_MOST_JOB_LOOPS = 4096 };

/* The job's own options. All but "job" are also keys of its file. */
extern const lf_option lf_hmc_options[];

/* Starts as {0}. */
typedef struct lf_hmc_plan {
    lf_options *command; /* borrowed */
    json_t *gauge_keys;  /* which hold the loops' letters */
    lf_options *gauge;
    const char **loops;
    double *weights;
    int loop_count;
    lf_sea_quark quarks[LF_MOST_SEA_QUARKS];
    int quark_count;
    lf_text record; /* the action and the integrators, as a job with every default spelt out */
} lf_hmc_plan;

/* Reads a job, as lf_job_file_parse() does. `command` has the options of "hmc", and gains those of the file's
 * that it has not been given. Free the plan even after a failure. */
lf_status lf_hmc_plan_parse(lf_hmc_plan *plan, const lf_text *bytes, const char *origin, lf_options *command,
                            lf_error *error);

/* Leaves it as {0}. */
void lf_hmc_plan_free(lf_hmc_plan *plan);

#endif
