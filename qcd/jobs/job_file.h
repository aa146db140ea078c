/* Job files: JSON whose keys are options. */
#ifndef LF_QCD_JOBS_JOB_FILE_H
#define LF_QCD_JOBS_JOB_FILE_H

#include "generator/base/keys.h"
#include "qcd/jobs/job.h"

/* In the paths of a quark of "spectrum", this stands for the gauge file's. */
#define LF_FILE_MARK "{file}"

/* Appends the bytes of the option "job", which is a path or the JSON itself. `origin` gets its name for
 * messages. Collective. */
lf_status lf_job_file_load(const lf_job *job, lf_text *bytes, const char **origin);

/* Where a mistake is: in that entry of what the key `section` holds, or if that is NULL at the top. */
typedef struct {
    const char *section;
    int entry;
} lf_job_place;

/* Fills a job's plan from its JSON. A mistake is LF_ERR_SPEC, with its `place` set and its key blamed. */
typedef lf_status lf_job_reader(void *plan, json_t *root, lf_job_place *place, lf_error *error);

/* Parses a job in any encoding, and has `read` take it. A mistake is LF_ERR_SPEC, with `origin` and the line
 * in its message. */
lf_status lf_job_file_parse(const lf_text *bytes, const char *origin, lf_job_reader *read, void *plan,
                            lf_error *error);

/* Appends a job's record as JSON on one line, and releases it. If it is NULL or `is_incomplete`, memory has
 * run out. */
lf_status lf_job_file_print(lf_text *out, json_t *record, bool is_incomplete, lf_error *error);

/* The length of a list, for which a single value may stand. NULL and null have no items. */
size_t lf_list_size(const json_t *list);

/* An item of such a list. */
json_t *lf_list_item(json_t *list, size_t index);

typedef struct {
    char text[LF_NAME_SIZE];
} lf_keyword;

/* The option's name with _ for -. */
lf_keyword lf_keyword_of(const lf_option *row);

/* Sets options from an object whose keys are in their standard spelling. Null is the default. In paths,
 * `file` takes the place of LF_FILE_MARK unless it is NULL. A bad value is LF_ERR_SPEC. The options are not
 * checked against each other. */
lf_status lf_options_set_keys(lf_options *options, json_t *keys, const char *file, lf_error *error);

/* Refuses a quark that was given several masses by its `keys`, with LF_ERR_SPEC. */
lf_status lf_options_expect_one_mass(const lf_options *options, const json_t *keys, lf_error *error);

/* The options that apply and have a value, less the incidental ones and the limit of iterations. NULL if
 * memory ran out. */
json_t *lf_options_as_keys(lf_options *options);

/* The status of a call on options, as that of a mistake at `key` of a job file. */
lf_status lf_options_blame(const lf_options *options, lf_status status, const char *key, lf_error *error);

#endif
