#include "generator/spec/defaults.h"

#include <string.h>

static void keep_common_part(json_t *kept, const json_t *other)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(kept, next, key, value)
    {
        const json_t *theirs = json_object_get(other, key);
        if (json_is_object(value) && json_is_object(theirs))
            keep_common_part(value, theirs);
        else if (!json_equal(value, theirs))
            json_object_del(kept, key);
    }
}

lf_status lf_defaults_offer(lf_definition *definition, json_t *choice, lf_error *error)
{
    if (definition->offered) {
        keep_common_part(definition->offered, choice);
        return LF_OK;
    }
    definition->offered = json_deep_copy(choice);
    json_object_del(definition->offered, "name");
    json_object_del(definition->offered, "header");
    json_object_del(definition->offered, "signature");
    json_object_del(definition->offered, "reference");
    return definition->offered ? LF_OK : LF_NO_MEMORY(error);
}

lf_status lf_defaults_apply(const lf_definition *definition, json_t *choice, bool has_formats,
                            lf_error *error)
{
    /* The specs of the defining file itself do not depend on each other. */
    json_t *defaults = definition->offered ? NULL : definition->defaults, *value;
    const char *key;
    json_object_foreach (defaults, key, value) {
        const bool applies = !has_formats || strcmp(key, "parity") == 0 || strcmp(key, "options") == 0;
        if (applies && !json_object_get(choice, key) &&
            json_object_set_new(choice, key, json_deep_copy(value)))
            return LF_NO_MEMORY(error);
    }
    return LF_OK;
}
