/* The options of the job "solve" as the keys of a job file. */
#ifndef LF_QCD_JOBS_SPECTRUM_KEYWORDS_H
#define LF_QCD_JOBS_SPECTRUM_KEYWORDS_H

#include "generator/base/keys.h"
#include "qcd/jobs/options.h"

typedef struct {
    char text[LF_NAME_SIZE];
} lf_keyword;

/* The option's name with _ for -. */
lf_keyword lf_keyword_of(const lf_option *row);

/* Whether a quark of a job file may have that option of "solve". */
bool lf_quark_takes(const lf_option *row);

/* The keys that a quark may have. */
lf_names lf_quark_keys(void);

/* Makes options of "solve" from an object whose keys are in their standard spelling. Null is the default. In
 * paths, `file` takes the place of LF_FILE_MARK unless it is NULL. A bad value is LF_ERR_SPEC. The options
 * are not checked against each other, and are the caller's to destroy even after a failure. */
lf_status lf_options_from_keys(json_t *keys, const char *file, lf_options **options, lf_error *error);

/* The status of a call on options, as that of a mistake at `key` of a job file. */
lf_status lf_options_blame(const lf_options *options, lf_status status, const char *key, lf_error *error);

#endif
