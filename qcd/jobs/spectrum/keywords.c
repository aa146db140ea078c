#include "qcd/jobs/spectrum/keywords.h"

#include "qcd/jobs/gauge_files.h"

#include <string.h>

/* The links are read once for all quarks, and results have no place for probes. */
bool lf_quark_takes(const lf_option *row)
{
    for (const lf_option *reading = lf_reading_options; reading->name; reading++)
        if (row == reading)
            return false;
    return strcmp(row->name, "probe") != 0;
}

lf_names lf_quark_keys(void)
{
    lf_names keys = {0};
    const lf_option *row;
    for (int i = 0; (row = lf_job_option("solve", i)); i++)
        if (lf_quark_takes(row))
            lf_names_add(&keys, lf_keyword_of(row).text);
    return keys;
}

lf_status lf_options_from_keys(json_t *keys, const char *file, lf_options **options, lf_error *error)
{
    if (lf_job_options("solve", LF_AS_KEYWORDS, options))
        return LF_NO_MEMORY(error);
    return lf_options_set_keys(*options, keys, file, error);
}
