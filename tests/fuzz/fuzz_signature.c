/* Any bytes, as the signature of a user's kernel. It runs in the project's root. */
#include "generator/spec/resolve.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lf_definition *known = NULL;
    const lf_scope scope = {.known = &known};
    json_t *signature = json_loadb((const char *)data, size, 0, NULL);
    if (!json_is_object(signature)) {
        json_decref(signature);
        return 0;
    }
    json_object_del(signature, "name");
    json_t *choice = json_pack("{ss ss so si}", "kernel", "mine", "header", "examples/kernels/scalar.h",
                               "signature", signature, "members", size % 4 ? 1 : 3);
    lf_descriptor d;
    lf_error error = {0};
    const lf_status status = lf_descriptor_resolve(&d, scope, choice, &error);
    if (status)
        check_refusal(status, &error);
    else
        check_variant(&d, scope);
    promise(strncmp(error.message, "cannot read", 11) != 0, "the header is there", error.message);
    json_decref(choice);
    lf_definitions_free(known);
    return 0;
}
