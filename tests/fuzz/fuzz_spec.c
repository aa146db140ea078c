/* Any bytes, as a spec file. */
#include "tests/fuzz/promises.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lf_descriptor_list list = {0};
    lf_error error = {0};
    const lf_status status = lf_spec_parse(&list, (const char *)data, size, "fuzz", &error);
    promise((list.count > 0) == !status, "a spec is taken or refused whole", error.message);
    if (status) {
        check_refusal(status, &error);
        promise(strncmp(error.message, "fuzz:", 5) == 0, "a refusal names its file", error.message);
    } else {
        check_variant(&list.items[size % list.count], list.scope);
    }
    lf_descriptor_list_free(&list);
    return 0;
}
