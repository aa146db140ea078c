/* Any bytes, as a job file of "hmc". */
#include "qcd/jobs/hmc/plan.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/target.h"

/* Appends the record of the job in `bytes`. */
static lf_status parse(const lf_text *bytes, lf_text *record, lf_error *error)
{
    lf_options *command;
    lf_hmc_plan plan = {0};
    promise(!lf_job_options("hmc", LF_AS_FLAGS, &command), "the job has options", "");
    const lf_status status = lf_hmc_plan_parse(&plan, bytes, "fuzz", command, error);
    if (!status)
        lf_text_print(record, "%s", plan.record.data);
    lf_hmc_plan_free(&plan);
    lf_options_destroy(command);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lf_text bytes = {0}, record = {0}, again = {0};
    lf_error error = {0};
    lf_text_append(&bytes, data, size);
    const lf_status status = parse(&bytes, &record, &error);
    if (status) {
        check_refusal(status, &error);
        promise(strncmp(error.message, "fuzz:", 5) == 0, "a refusal names its file", error.message);
    } else {
        promise(!parse(&record, &again, &error), "the record is a job", error.message);
        promise(strcmp(lf_text_string(&again), lf_text_string(&record)) == 0,
                "the record reads back the same", record.data);
    }
    lf_text_free(&again);
    lf_text_free(&record);
    lf_text_free(&bytes);
    return 0;
}
