/* Any bytes, as the expression of a struct, which no JSON parser has seen first. */
#include "tests/fuzz/promises.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lf_text text = {0};
    lf_text_append(&text, data, size);
    const char *expression = lf_text_string(&text);
    /* The name Z is a complex scalar, and the length picks the storage. */
    const lf_spec spec = {.kernel = "blas",
                          .expression = expression,
                          .complex_scalars = strchr(expression, 'Z') ? "Z" : NULL,
                          .precision = size % 2 ? LF_DOUBLE : LF_HALF,
                          .nc = size % 3 ? 3 : 40};
    lf_descriptor d;
    lf_error error = {0};
    const lf_status status = lf_descriptor_from_struct(&d, (lf_scope){0}, &spec, &error);
    if (status)
        check_refusal(status, &error);
    else
        check_variant(&d, (lf_scope){0});
    lf_text_free(&text);
    return 0;
}
