/* The options of the job "solve" as the keys of a job file. */
#ifndef LF_QCD_JOBS_SPECTRUM_KEYWORDS_H
#define LF_QCD_JOBS_SPECTRUM_KEYWORDS_H

#include "qcd/jobs/job_file.h"

/* Whether a quark of a job file may have that option of "solve". */
bool lf_quark_takes(const lf_option *row);

/* The keys that a quark may have. */
lf_names lf_quark_keys(void);

/* Makes options of "solve", and gives them to lf_options_set_keys(). They are the caller's to destroy even
 * after a failure. */
lf_status lf_options_from_keys(json_t *keys, const char *file, lf_options **options, lf_error *error);

#endif
