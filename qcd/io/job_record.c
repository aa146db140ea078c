#include "qcd/io/job_record.h"

#include "qcd/io/formats/metadata.h"
#include "runtime/field/field.h"

#include <stdlib.h>

/* The field's copies share its origin, so it gets a new one. */
lf_status lf_field_record_job(lf_field *field, const char *job, const lf_text *record)
{
    lf_context *context = field->owned.context;
    char key[64], start_of_line[sizeof key + 1];
    snprintf(key, sizeof key, LF_KEY_RECORD "%s", job);
    snprintf(start_of_line, sizeof start_of_line, "%s ", key);
    lf_origin *origin = lf_origin_share(calloc(1, sizeof *origin));
    if (!origin)
        return LF_NO_MEMORY(&context->error);
    const lf_origin *old = field->origin;
    if (old) {
        origin->format = old->format;
        origin->precision = old->precision;
        origin->rows = old->rows;
        origin->is_generated = old->is_generated;
        const char *outdated[] = {start_of_line, LF_KEY_RECORD LF_CHAIN " ", LF_KEY_RECORD LF_HMC_CHAIN " ",
                                  NULL};
        lf_metadata_print(&old->metadata, outdated, &origin->metadata);
    }
    if (!lf_metadata_put_bytes(&origin->metadata, key, record->data, record->length))
        lf_context_warn(context,
                        "the links have so much metadata that there is no room for the job's record");
    const lf_status status = lf_text_check(&origin->metadata, &context->error);
    if (!status)
        lf_field_set_origin(field, origin);
    lf_origin_release(origin);
    return status;
}
