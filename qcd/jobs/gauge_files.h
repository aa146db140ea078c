/* The links that jobs read and write, and the options for that. */
#ifndef LF_QCD_JOBS_GAUGE_FILES_H
#define LF_QCD_JOBS_GAUGE_FILES_H

#include "qcd/jobs/job.h"

#include <latforge/io.h>

/* The second goes with an option "output". */
extern const lf_option lf_reading_options[], lf_writing_options[];

/* The choices of a file's precision, in the order of lf_precision. */
extern const char *const lf_file_precisions[];

/* Gives the job native links of its own in double precision, from its file or its field, and notes their
 * lattice and Nc. Collective. */
lf_status lf_job_load_links(lf_job *job);

/* The same for links that hold nothing yet, with the job's "dims" and "nc". Collective. */
lf_status lf_job_create_links(lf_job *job);

/* Refuses a file whose header or size is unsound, or whose lattice or Nc is not that of the job's links. A
 * job on many files calls it for each before the long part. Collective. */
lf_status lf_job_check_alike(lf_job *job, const char *path);

/* Warns, on the first rank, that an ensemble has one configuration under both of these names. */
void lf_job_warn_of_repeat(const lf_job *job, const char *path, const char *earlier);

/* Removes the rounding from those links, unless the options say not to. Collective. */
lf_status lf_job_reunitarise(lf_job *job);

/* Returns `status`. If that is LF_ERR_NUMERIC and the links came from a file, its name now leads the message,
 * with that of `other_file`, which may be NULL. */
lf_status lf_job_blame_input(lf_job *job, const char *other_file, lf_status status);

/* Refuses an "output" that links of the job's Nc could not be written to. Collective. */
lf_status lf_job_check_output(lf_job *job);

/* Writes the job's links to its "output", if it has one. Collective. */
lf_status lf_job_write_links(lf_job *job);

/* Writes them to `path` instead, unless that is NULL. Collective. */
lf_status lf_job_write_links_to(lf_job *job, const char *path);

#endif
