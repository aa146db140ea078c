/* What must hold of whatever the generator makes of a spec. A broken promise aborts. */
#ifndef TESTS_FUZZ_PROMISES_H
#define TESTS_FUZZ_PROMISES_H

#include "generator/emit/emit.h"
#include "generator/spec/canonical.h"
#include "generator/spec/spec.h"

#include <stdlib.h>
#include <string.h>

static inline void promise(bool is_kept, const char *what, const char *evidence)
{
    if (is_kept)
        return;
    fprintf(stderr, "broken promise: %s: %s\n", what, evidence);
    abort();
}

static inline void check_refusal(lf_status status, const lf_error *error)
{
    promise(status == LF_ERR_SPEC && *error->message, "bad text is a bad spec", error->message);
    for (const char *c = error->message; *c; c++)
        promise(*c == '\n' || (*c >= ' ' && *c <= '~'), "a message is printable", error->message);
}

static inline void check_variant(const lf_descriptor *d, lf_scope scope)
{
    const char *name = d->variant.name;
    promise(!name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")], "a name is an identifier", name);
    char *json = lf_descriptor_json(d);
    promise(json, "a variant has a spec", name);
    lf_descriptor_list again = {.scope = scope};
    lf_text source = {0}, second_source = {0};
    lf_error error = {0};
    promise(!lf_spec_parse(&again, json, strlen(json), json, &error) && again.count == 1 &&
                !lf_emit(&source, d, lf_default_build, &error) &&
                !lf_emit(&second_source, again.items, lf_default_build, &error),
            "a variant and its own spec give source", error.message);
    promise(strstr(source.data, "*/") > strstr(source.data, "}\n * This is both"),
            "the spec stays inside its comment", name);
    promise(strcmp(source.data, second_source.data) == 0, "and the same source", json);
    lf_text_free(&source);
    lf_text_free(&second_source);
    lf_descriptor_list_free(&again);
    free(json);
}

#endif
