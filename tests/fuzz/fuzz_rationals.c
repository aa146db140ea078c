/* Any bytes, as one of MILC's files of rational functions. */
#include "qcd/hmc/rational/milc_file.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/target.h"

#include <math.h>

static void check_field(const lf_pseudofermion *f)
{
    const double root = lf_rational_value(&f->action, 0);
    promise(fabs(root * lf_rational_value(&f->heat_bath, 0) - 1) < 0.01, "the heat bath fits the action", "");
    promise(fabs(root * root / lf_rational_value(&f->force, 0) - 1) < 0.01, "the force fits the action", "");
    promise(isfinite(f->naik_epsilon) && f->force.count > 0 && f->force.top > 0, "a field is complete", "");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static lf_rational_file file;
    lf_text bytes = {0};
    lf_error error = {0};
    lf_text_append(&bytes, data, size);
    const lf_status status = lf_rational_file_parse(&file, &bytes, "fuzz", &error);
    promise(!status || (status == LF_ERR_INPUT && strncmp(error.message, "fuzz:", 5) == 0),
            "a refusal names its file", error.message);
    for (const char *c = error.message; *c; c++)
        promise(*c >= ' ' && *c <= '~', "a message is printable", error.message);
    for (int k = 0; !status && k < file.count; k++)
        check_field(&file.fields[k]);
    lf_text_free(&bytes);
    return 0;
}
