/* Finding a job's kernels by a dry run of it; see runtime/compile/rehearsal.h. */
#ifndef LF_QCD_JOBS_REHEARSE_H
#define LF_QCD_JOBS_REHEARSE_H

#include "qcd/jobs/job.h"

/* Calls one of the steps of the job's kind. If that has to compile a kernel, the job is rehearsed, and all
 * its kernels are compiled together. So a job whose kernels are in the cache pays nothing. */
lf_status lf_job_take_step(lf_job *job, lf_status (*step)(lf_job *job));

#endif
