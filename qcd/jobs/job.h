/* The inside of a job. A new job is one file that defines an lf_job_kind, and a line in the list of job.c. */
#ifndef LF_QCD_JOBS_JOB_H
#define LF_QCD_JOBS_JOB_H

#include "qcd/jobs/options.h"
#include "runtime/core/context.h"

#include <latforge/job.h>

typedef struct {
    const char *name;
    const lf_option *const *tables; /* ends with NULL, and each table with a row of zeros */
    size_t bytes;                   /* of its own struct, which starts with an lf_job */
    /* The three steps of lf_job_create(), lf_job_run() and lf_job_save(). */
    lf_status (*prepare)(lf_job *job);
    lf_status (*run)(lf_job *job);
    lf_status (*save)(lf_job *job);
    void (*finish)(lf_job *job); /* frees what its own struct holds; may be NULL */
} lf_job_kind;

extern const lf_job_kind lf_solve_job, lf_gaugefix_job, lf_generate_job, lf_eigen_job, lf_smear_job,
    lf_flow_job, lf_spectrum_job, lf_hmc_job;

struct lf_job {
    lf_owned owned;
    const lf_job_kind *kind;
    lf_options *options;
    lf_job_params params; /* its `input` is a copy, and its fields are good only while the job is prepared */
    lf_text input;
    lf_job_info info;
    lf_field *fields[LF_JOB_SOLUTIONS + 1];
    lf_eigenvectors *eigenvectors; /* that it has found or read */
    lf_text record;                /* see lf_job_make_record() */
    bool has_run, may_save;
    bool has_given_way;      /* its first solver to a rival, which has kernels of its own */
    bool is_rehearsed[2][2]; /* by info.has_open_time, and by has_given_way */
    /* Keeps what it can of a run that has ended with `status` on all ranks, and gives the status to return.
     * It cannot be stopped, and may be NULL. */
    lf_status (*rescue)(lf_job *job, lf_status status);
};

/* Passes on the status of a call on the job's options, with its message. */
lf_status lf_job_pass_on(lf_job *job, lf_status status);

/* Puts a default that was chosen for this input on record. A choice goes by its place among the choices. */
lf_status lf_job_note_default(lf_job *job, const char *name, double value);

/* Sets `record`, once all defaults are known. It is the first rank's, as the others may call the input by
 * another name. Collective. */
lf_status lf_job_make_record(lf_job *job);

/* Gives LF_ERR_CONVERGENCE with the message `reason`, which it extends if a file was to be written. */
lf_status lf_job_fall_short(lf_job *job, const lf_error *reason, bool has_output);

#endif
