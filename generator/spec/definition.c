#include "generator/spec/definition.h"

#include "generator/base/keys.h"
#include "generator/base/syntax.h"
#include "generator/spec/signature.h"
#include "generator/spec/spec.h"
#include "generator/spec/templates.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void free_texts(lf_definition *definition)
{
    lf_text_free(&definition->path);
    lf_text_free(&definition->signature);
    lf_text_free(&definition->reference);
    lf_header_free(&definition->header);
}

void lf_definitions_free(lf_definition *list)
{
    for (lf_definition *next; list; list = next) {
        next = list->next;
        free_texts(list);
        json_decref(list->defaults);
        json_decref(list->offered);
        free(list);
    }
}

const lf_definition *lf_definition_find(const lf_definition *list, const char *name)
{
    const lf_definition *found = NULL;
    for (; name && list; list = list->next)
        if (strcmp(list->name, name) == 0 && list->rank > (found ? found->rank : 0))
            found = list;
    return found;
}

lf_status lf_signature_find(const lf_definition *list, const char *name, json_t **signature, lf_error *error)
{
    const lf_definition *own = lf_definition_find(list, name);
    *signature = NULL;
    if (own)
        return lf_json_load(own->signature.data, own->signature.length, signature, NULL, error);
    const lf_names kernels = lf_kernel_names();
    const char *found = lf_names_find(&kernels, name);
    return found ? lf_signature_load((int)((found - *kernels.items) / LF_NAME_SIZE), signature, error)
                 : LF_OK;
}

void lf_definitions_settle(lf_definition *list, bool keep)
{
    for (; list; list = list->next) {
        list->rank = list->kept_rank = keep ? list->rank : list->kept_rank;
        const bool replaces = keep && list->offered;
        json_decref(replaces ? list->defaults : list->offered);
        list->defaults = replaces ? list->offered : list->defaults;
        list->revision += replaces;
        list->offered = NULL;
    }
}

static bool copy_text(lf_text *to, const lf_text *from)
{
    *to = (lf_text){0};
    lf_text_append(to, lf_text_string(from), from->length);
    return !to->failed;
}

/* The list's equal definition, which is added if need be. NULL without memory. */
static lf_definition *intern(lf_definition **link, const lf_definition *given)
{
    while (*link &&
           !((*link)->hash == given->hash && strcmp((*link)->path.data, lf_text_string(&given->path)) == 0 &&
             strcmp(lf_text_string(&(*link)->reference), lf_text_string(&given->reference)) == 0))
        link = &(*link)->next;
    if (*link)
        return *link;
    lf_definition *copy = calloc(1, sizeof *copy);
    if (!copy || !copy_text(&copy->path, &given->path) || !copy_text(&copy->signature, &given->signature) ||
        !copy_text(&copy->reference, &given->reference) ||
        !copy_text(&copy->header.files, &given->header.files) ||
        !copy_text(&copy->header.source, &given->header.source) ||
        !copy_text(&copy->header.templates, &given->header.templates)) {
        lf_definitions_free(copy);
        return NULL;
    }
    memcpy(copy->name, given->name, sizeof copy->name);
    copy->hash = given->hash;
    return *link = copy;
}

lf_status lf_definition_adopt(lf_definition **list, const lf_definition **definition, lf_error *error)
{
    if (!*definition)
        return LF_OK;
    lf_definition *own = intern(list, *definition);
    if (own && !own->rank)
        own->rank = own->kept_rank = 1;
    *definition = own;
    return own ? LF_OK : LF_NO_MEMORY(error);
}

static lf_status read_name(lf_definition *made, json_t *choice, lf_error *error)
{
    const json_t *name = json_object_get(choice, "kernel");
    const lf_names built_in = lf_kernel_names();
    LF_TRY(lf_identifier_check("kernel", name, error));
    if (lf_names_find(&built_in, json_string_value(name)))
        return lf_key_refuse("kernel", name, "with a header, a name that no built-in kernel has", error);
    snprintf(made->name, sizeof made->name, "%s", json_string_value(name));
    return LF_OK;
}

static lf_status keep_signature(lf_definition *made, json_t *given, lf_error *error)
{
    json_t *signature;
    LF_TRY(lf_signature_respell(given, &signature, error));
    const json_t *name = json_object_get(signature, "name");
    lf_status status = LF_OK;
    if (name && strcmp(json_string_value(name), made->name) != 0)
        status = lf_key_refuse("name", name, "that of the spec's kernel", error);
    made->signature.failed = json_object_set_new(signature, "name", json_string(made->name));
    lf_json_print(&made->signature, signature);
    json_decref(signature);
    return status ? status : lf_text_check(&made->signature, error);
}

static lf_status parse_signature(lf_definition *made, const lf_text *text, const char *origin,
                                 lf_error *error)
{
    json_t *given = NULL;
    size_t offset;
    lf_status status = lf_syntax_parse(text, &given, &offset, error);
    if (!status && (status = keep_signature(made, given, error)))
        offset = lf_syntax_locate(text, 0, error->key, "");
    json_decref(given);
    if (status == LF_ERR_SPEC)
        return LF_BAD_KEY(error, "signature", "%s:%d: %s", origin, lf_line_at(text, offset), error->message);
    return status;
}

static lf_status read_signature(lf_definition *made, lf_scope scope, json_t *given, lf_error *error)
{
    if (json_is_object(given))
        return keep_signature(made, given, error);
    if (!json_string_length(given))
        return lf_key_refuse("signature", given, "with a header, an object or the path of one", error);
    lf_text path = {0}, text = {0};
    lf_path_beside(&path, scope.file, json_string_value(given));
    lf_status status =
        path.failed ? LF_NO_MEMORY(error) : lf_text_file_read(&text, path.data, LF_MAX_SPEC_BYTES, error);
    if (!status)
        status = parse_signature(made, &text, path.data, error);
    lf_text_append(&made->header.files, lf_text_string(&path), path.length + 1);
    lf_text_free(&path);
    lf_text_free(&text);
    return status;
}

static lf_status read_header(lf_definition *made, lf_scope scope, const json_t *given, lf_error *error)
{
    if (!json_string_length(given))
        return lf_key_refuse("header", given, "with a signature, the path of the kernel's source", error);
    char real[PATH_MAX];
    lf_path_beside(&made->path, scope.file, json_string_value(given));
    LF_TRY(lf_text_check(&made->path, error));
    LF_TRY(lf_header_read(&made->header, made->path.data, error));
    if (realpath(made->path.data, real)) {
        lf_text_free(&made->path);
        lf_text_print(&made->path, "%s", real);
    }
    const char *source = made->header.source.data;
    if (!made->header.templates.length && !strstr(source, "lf_body") && !strstr(source, "lf_compute"))
        return LF_FAIL(error, LF_ERR_SPEC, "%s does not define lf_body()", lf_text_string(&made->path));
    LF_TRY(lf_text_check(&made->path, error));
    errno = 0;
    json_t *as_json = json_string(made->path.data);
    const lf_status status =
        as_json ? LF_OK
                : LF_FAIL(error, LF_ERRNO_STATUS(LF_ERR_SPEC), "the path of the \"header\" is not UTF-8");
    json_decref(as_json);
    return status == LF_ERR_MEMORY ? LF_NO_MEMORY(error) : status;
}

lf_status lf_definition_describe(json_t *spec, const lf_definition *definition, lf_error *error)
{
    json_t *signature;
    LF_TRY(lf_json_load(definition->signature.data, definition->signature.length, &signature, NULL, error));
    const int failed = json_object_set_new(spec, "signature", signature) |
                       json_object_set_new(spec, "header", json_string(definition->path.data));
    return failed ? LF_NO_MEMORY(error) : LF_OK;
}

/* A reference with a header of its own. Unless it also has a signature, it has that of `made`, less the ways
 * to run fast. */
static lf_status read_reference_header(lf_definition *made, lf_scope scope, json_t *spec,
                                       lf_definition *other, lf_error *error)
{
    if (!json_object_get(spec, "kernel") && json_object_set_new(spec, "kernel", json_string(made->name)))
        return LF_NO_MEMORY(error);
    if (!json_object_get(spec, "signature")) {
        json_t *signature;
        LF_TRY(lf_json_load(made->signature.data, made->signature.length, &signature, NULL, error));
        json_object_del(signature, "name");
        json_object_del(signature, "forms");
        json_object_del(signature, "packs");
        if (json_object_set_new(spec, "signature", signature))
            return LF_NO_MEMORY(error);
    }
    LF_TRY(read_name(other, spec, error));
    LF_TRY(read_signature(other, scope, json_object_get(spec, "signature"), error));
    LF_TRY(read_header(other, scope, json_object_get(spec, "header"), error));
    lf_text_append(&made->header.files, other->header.files.data, other->header.files.length);
    made->hash += 3 * (lf_hash(&other->signature) + other->header.hash);
    return lf_definition_describe(spec, other, error);
}

/* A reference by name alone: a built-in kernel, or one that is defined already. */
static lf_status read_reference_name(lf_definition *made, lf_scope scope, json_t *spec, lf_error *error)
{
    const lf_definition *known =
        lf_definition_find(*scope.known, json_string_value(json_object_get(spec, "kernel")));
    if (known) {
        made->hash += 3 * (lf_hash(&known->signature) + known->header.hash);
        return lf_definition_describe(spec, known, error);
    }
    const lf_names built_in = lf_kernel_names();
    int index = -1;
    LF_TRY(lf_key_name(spec, "kernel", &built_in, &index, error));
    made->hash += 3 * lf_hash_bytes(built_in.items[index], strlen(built_in.items[index]));
    return json_object_set_new(spec, "kernel", json_string(built_in.items[index])) ? LF_NO_MEMORY(error)
                                                                                   : LF_OK;
}

/* Leaves `spec` to be released whatever happens. The hash tells apart specs that differ only in their
 * reference. */
static lf_status complete_reference(lf_definition *made, lf_scope scope, json_t *given, json_t **spec,
                                    lf_error *error)
{
    const lf_names keys = lf_names_from("kernel options header signature");
    if (json_is_object(given))
        LF_TRY(lf_keys_respell(given, &keys, "key", spec, error));
    else if (!json_is_string(given))
        return LF_FAIL(error, LF_ERR_SPEC,
                       "it is the name of a kernel, or an object with \"kernel\" or \"header\"");
    else if (!(*spec = json_pack("{sO}", "kernel", given)))
        return LF_NO_MEMORY(error);
    const json_t *options = json_object_get(*spec, "options");
    if (options && !json_is_object(options))
        return lf_key_refuse("options", options, "an object", error);
    if (options)
        lf_json_print(&made->reference, options);
    made->hash += 5 * lf_hash(&made->reference);
    LF_TRY(lf_text_check(&made->reference, error));
    lf_text_free(&made->reference);
    lf_definition other = {0};
    const lf_status status = json_object_get(*spec, "header") || json_object_get(*spec, "signature")
                                 ? read_reference_header(made, scope, *spec, &other, error)
                                 : read_reference_name(made, scope, *spec, error);
    free_texts(&other);
    return status;
}

static lf_status read_reference(lf_definition *made, lf_scope scope, json_t *given, lf_error *error)
{
    json_t *spec = NULL;
    const lf_status status = complete_reference(made, scope, given, &spec, error);
    if (!status)
        lf_json_print(&made->reference, spec);
    json_decref(spec);
    if (status == LF_ERR_SPEC)
        return LF_BAD_KEY(error, "reference", "\"reference\": %s", error->message);
    return status                      ? status
           : made->header.files.failed ? LF_NO_MEMORY(error)
                                       : lf_text_check(&made->reference, error);
}

static lf_status read_all(lf_definition *made, lf_scope scope, json_t *choice, lf_error *error)
{
    LF_TRY(read_name(made, choice, error));
    LF_TRY(read_signature(made, scope, json_object_get(choice, "signature"), error));
    if (!scope.known)
        return LF_BAD_KEY(error, "header", "\"header\" needs a context to keep it in");
    const lf_status status = read_header(made, scope, json_object_get(choice, "header"), error);
    if (status) {
        lf_error_blame(error, "header");
        return status;
    }
    made->hash = lf_hash(&made->signature) + made->header.hash;
    json_t *reference = json_object_get(choice, "reference");
    return reference ? read_reference(made, scope, reference, error) : LF_OK;
}

lf_status lf_definition_read(lf_scope scope, json_t *choice, lf_definition **definition, lf_error *error)
{
    lf_definition made = {0};
    const lf_status status = read_all(&made, scope, choice, error);
    lf_definition *kept = status ? NULL : intern(scope.known, &made);
    free_texts(&made);
    if (!kept)
        return status ? status : LF_NO_MEMORY(error);
    const lf_definition *earlier = lf_definition_find(*scope.known, kept->name);
    kept->rank = earlier ? earlier->rank + (earlier != kept) : 1;
    *definition = kept;
    return LF_OK;
}
