/* Any bytes, as a job file of "spectrum". */
#include "qcd/jobs/spectrum/plan.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/target.h"

/* Without its one key from the command line, the record is the job that it was made from. */
static void check_record(const lf_spectrum_plan *plan)
{
    json_t *job = json_loads(plan->record.data, 0, NULL);
    promise(!json_object_del(job, "no_reunitarise"), "the record is JSON", plan->record.data);
    char *text = json_dumps(job, JSON_REAL_PRECISION(17));
    lf_spectrum_plan again = {0};
    lf_error error = {0};
    promise(!lf_spectrum_plan_parse(&again, &(lf_text){.data = text, .length = strlen(text)}, "record", NULL,
                                    &error),
            "the record is a job", error.message);
    promise(strcmp(again.record.data, plan->record.data) == 0, "the record reads back the same", text);
    lf_spectrum_plan_free(&again);
    free(text);
    json_decref(job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lf_text bytes = {0};
    lf_spectrum_plan plan = {0};
    lf_error error = {0};
    lf_text_append(&bytes, data, size);
    const lf_status status = lf_spectrum_plan_parse(&plan, &bytes, "fuzz", NULL, &error);
    if (status) {
        check_refusal(status, &error);
        promise(strncmp(error.message, "fuzz:", 5) == 0, "a refusal names its file", error.message);
    } else {
        promise(plan.quark_count > 0 && plan.row_count > 0, "a job measures something", plan.record.data);
        check_record(&plan);
    }
    lf_spectrum_plan_free(&plan);
    lf_text_free(&bytes);
    return 0;
}
