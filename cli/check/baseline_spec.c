#include "cli/check/baseline_spec.h"

#include <latforge/spec.h>
#include <string.h>

static bool has_value(const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && strcmp(value, text) == 0;
}

/* A new reference to the signature of the spec's kernel. NULL without memory. */
static json_t *signature_of(const json_t *spec)
{
    if (json_object_get(spec, "signature"))
        return json_incref(json_object_get(spec, "signature"));
    for (size_t i = 0; lf_kernel_builtin_signature(i); i++) {
        json_t *signature = json_loads(lf_kernel_builtin_signature(i), 0, NULL);
        if (!signature || has_value(signature, "name", json_string_value(json_object_get(spec, "kernel"))))
            return signature;
        json_decref(signature);
    }
    return NULL;
}

static bool allows_double(const json_t *signature)
{
    const json_t *precisions = json_object_get(signature, "precisions"), *name;
    size_t i;
    json_array_foreach (precisions, i, name)
        if (strcmp(json_string_value(name), "double") == 0)
            return true;
    return !precisions;
}

static bool has_field(const json_t *signature, const char *name)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(signature, "fields"), i, entry)
        if (has_value(entry, "name", name))
            return true;
    return false;
}

/* Of a field's storage, only its shape and its gamma basis can change what the kernel computes. */
static void make_plain(json_t *spec, json_t *signature)
{
    static const char *const dropped[] = {"reconstruct", "dims", "vectors", "divided", "device_complex"};
    json_t *fields = json_object_get(spec, "fields"), *storage, *value;
    const char *name, *key;
    void *next_field, *next_key;
    json_object_foreach_safe(fields, next_field, name, storage)
    {
        json_object_foreach_safe(storage, next_key, key, value)
        {
            if (strcmp(key, "basis") != 0 && strcmp(key, "nc") != 0 && strcmp(key, "ns") != 0)
                json_object_del(storage, key);
        }
        if (!json_object_size(storage) || !has_field(signature, name))
            json_object_del(fields, name);
    }
    for (size_t i = 0; i < sizeof dropped / sizeof *dropped; i++)
        json_object_del(spec, dropped[i]);
    if (allows_double(signature))
        json_object_del(spec, "precision");
    json_object_del(signature, "packs");
}

/* The reference has those of the variant's options that it knows by name, and then its own. False without
 * memory. */
static bool become_reference(json_t *spec, json_t *reference, const json_t *signature)
{
    json_t *options = json_object(), *on;
    const char *name;
    int failed = 0;
    json_object_foreach (json_object_get(spec, "options"), name, on)
        if (json_object_get(json_object_get(signature, "options"), name))
            failed |= json_object_set(options, name, on);
    json_object_foreach (json_object_get(reference, "options"), name, on)
        failed |= json_object_set(options, name, on);
    json_object_del(spec, "header");
    json_object_del(spec, "signature");
    failed |= json_object_update(spec, reference);
    return !(failed | json_object_set_new(spec, "options", options));
}

json_t *baseline_spec(const char *canonical, bool *is_reference)
{
    json_t *spec = json_loads(canonical, 0, NULL),
           *reference = json_incref(json_object_get(spec, "reference"));
    json_t *signature = spec ? signature_of(reference ? reference : spec) : NULL;
    *is_reference = reference;
    json_object_del(spec, "reference");
    const bool good = signature && (!reference || become_reference(spec, reference, signature));
    if (good)
        make_plain(spec, signature);
    else
        json_decref(spec);
    json_decref(signature);
    json_decref(reference);
    return good ? spec : NULL;
}
