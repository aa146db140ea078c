/* Any bytes, as the templates that are pruned. Pruning only deletes, so it must never crash or add a name. */
#include "generator/prune/prune.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/target.h"

static size_t letters_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text >= 'A' && *text <= 'z' && *text != '\\';
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lf_text unit = {0}, pruned = {0};
    lf_text_append(&unit, data, size);
    const char *text = lf_text_string(&unit);
    /* Its end also stands for a user's header. */
    lf_prune_thoroughly(&pruned, text, size % 4 ? "" : text + size - size / 16,
                        "lf_site lf_thread lf_record");
    promise(!pruned.failed && letters_in(lf_text_string(&pruned)) <= letters_in(text), "pruning only deletes",
            text);
    lf_text_free(&unit);
    lf_text_free(&pruned);
    return 0;
}
