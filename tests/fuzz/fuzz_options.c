/* Any bytes, as the value of each option of each job. What is accepted must read back the same from the
 * spelling that the records use. */
#include "generator/base/text.h"
#include "tests/fuzz/target.h"

#include <jansson.h>
#include <latforge/job.h>
#include <stdlib.h>
#include <string.h>

static void demand(bool holds, const char *what, const char *name)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", name, what);
    abort();
}

static void try_job(const char *job, lf_spelling spelling, const char *value)
{
    lf_options *options, *again;
    demand(!lf_job_options(job, spelling, &options) && !lf_job_options(job, spelling, &again), "no table",
           job);
    const lf_option *row;
    for (int i = 0; (row = lf_job_option(job, i)); i++) {
        if (lf_options_set(options, row->name, value)) {
            demand(strstr(lf_options_error(options), lf_options_label(options, row->name)),
                   "the refusal does not name it", row->name);
            continue;
        }
        const char *text = lf_options_text(options, row->name, 0);
        demand(!lf_options_set(again, row->name, text) &&
                   strcmp(lf_options_text(again, row->name, 0), text) == 0 &&
                   lf_options_real(again, row->name) == lf_options_real(options, row->name) &&
                   lf_options_integer(again, row->name) == lf_options_integer(options, row->name),
               "it does not read back", row->name);
    }
    demand(!lf_options_check(options) || *lf_options_error(options), "the refusal has no message", job);
    char *json;
    demand(!lf_options_json(options, &json), "there is no record", job);
    json_t *record = json_loads(json, 0, NULL);
    demand(json_is_object(record), "the record is not JSON", job);
    json_decref(record);
    free(json);
    lf_options_destroy(options);
    lf_options_destroy(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const jobs[] = {"solve", "gaugefix", "generate", "smear", "flow"};
    lf_text value = {0};
    lf_text_append(&value, data, size);
    for (int i = 0; i < LF_COUNT(jobs); i++)
        try_job(jobs[i], size % 2 ? LF_AS_FLAGS : LF_AS_KEYWORDS, lf_text_string(&value));
    lf_text_free(&value);
    return 0;
}
