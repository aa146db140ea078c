/* The eigenvectors of a job that solves for staggered quarks. */
#ifndef LF_QCD_JOBS_DEFLATION_H
#define LF_QCD_JOBS_DEFLATION_H

#include "qcd/jobs/job.h"

extern const lf_option lf_deflation_options[];

/* Checks the options, and reads the file of eigenvectors if there is one. It follows lf_job_load_links(). */
lf_status lf_job_prepare_deflation(lf_job *job);

/* Finds the eigenvectors, if the options ask for that, and puts any that the job has in `params`. */
lf_status lf_job_deflate(lf_job *job, lf_quark *quark, lf_solve_params *params);

/* After a solve without eigenvectors, with a report for each mass, warns of what they would save if that is
 * much. A context does so once. */
lf_status lf_job_suggest_deflation(lf_job *job, lf_quark *quark, const lf_solve_params *params,
                                   const lf_solve_report *reports);

#endif
