/* The files of "spectrum" other than its output: the job, and the gauge files. */
#ifndef LF_QCD_JOBS_SPECTRUM_FILES_H
#define LF_QCD_JOBS_SPECTRUM_FILES_H

#include "qcd/jobs/spectrum/measurement.h"

/* Reads the plan from the option "job", which is a path or else the JSON itself. Collective. */
lf_status lf_spectrum_load_plan(lf_job *job, lf_spectrum_plan *plan);

/* Before the long part, refuses a gauge file that cannot be read, and a quark's "save" that would replace
 * another file of the job. Local. */
lf_status lf_spectrum_check_files(lf_job *job, const lf_spectrum_plan *plan);

/* The first rank reads the whole file for its digest, which all then get. Collective. */
lf_status lf_file_take_digest(lf_context *context, const char *path, lf_file_digest *digest);

#endif
