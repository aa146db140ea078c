/* The published JSON Schema is current, and a validator that reads it agrees with the parser. */
#include "generator/base/keys.h"
#include "tests/support/specs.h"

#include <glob.h>

#define SCHEMA "docs/spec.schema.json"

DEFINE_TEST(the_published_schema_is_current)
{
    expect_exit(latforge("gen", "--schema", "-o", temporary("out")), 0, "spec.schema.json");
    expect(strcmp(read_file(temporary("out/spec.schema.json"), NULL), read_file(SCHEMA, NULL)) == 0,
           SCHEMA " is out of date; run make schema");
}

/* Specs on which the two must agree. The validator takes them as one list, as it is slow to start. */
static json_t *probes;

static void probe(const char *spec)
{
    expect(!json_array_append_new(probes, json_loads(quoted(spec), JSON_DECODE_ANY, NULL)), "%s", spec);
}

static bool parser_takes(const char *json)
{
    lf_variants *variants;
    expect_ok(lf_variants_create(context, &variants));
    const lf_status status = lf_variants_add_json(variants, json);
    lf_variants_destroy(variants);
    return !status;
}

/* Each term in the first setting that the parser takes. One that it takes in none shows as a disagreement. */
static void probe_terms(const char *key, lf_names terms)
{
    static const char *const settings[][2] = {
        {"{'kernel': 'copy_spinor', 'ns': 4, ", "}"},
        {"{'kernel': 'copy_spinor', 'order': 'space-spin-color', ", "}"},
        {"{'kernel': 'copy_links', 'fields': {'out': {", "}}}"}};
    lf_names_add(&terms, "unheard-of");
    for (int i = 0; i < terms.count; i++) {
        const char *spec = NULL;
        for (size_t s = 0; s < COUNT(settings) && !(spec && parser_takes(quoted(spec))); s++)
            spec = text("%s'%s': '%s'%s", settings[s][0], key, terms.items[i], settings[s][1]);
        probe(spec);
    }
}

/* An option of its own and one of another kernel, and the same for fields. */
static void probe_kernel(const json_t *signature)
{
    const char *name = string_at(signature, "name");
    const bool is_blas = strcmp(name, "blas") == 0;
    const char *start = text("{'kernel': '%s'%s", name, is_blas ? ", 'expression': 'u = out'" : "");
    const char *option;
    json_t *summary;
    char *all_off = "";
    json_object_foreach (json_object_get(signature, "options"), option, summary)
        all_off = text("%s%s'%s': false", all_off, *all_off ? ", " : "", option);
    probe(text("%s, 'options': {%s}}", start, all_off));
    if (SANITIZED)
        return;
    probe(text("%s, 'options': {'dagger': false}}", start));
    probe(text("%s, 'fields': {'out': {}}}", start));
    probe(text("%s, 'members': 2}", start));
}

static void probe_shapes(void)
{
    static const char *const ends[] = {"'nc': 0",
                                       "'nc': 1",
                                       "'nc': 3.0",
                                       "'nc': 2.5",
                                       "'nc': 65536",
                                       "'nc': 65537",
                                       "'nc': []",
                                       "'nc': [[3]]",
                                       "'nc': [2, 3]",
                                       "'nc': null",
                                       "'ns': [1, 2, 4]",
                                       "'ns': 3",
                                       "'members': 0",
                                       "'reconstruct': 'none'",
                                       "'reconstruct': 10",
                                       "'dims': [2, 4, 6, 8]",
                                       "'dims': [[2, 2, 2, 2]]",
                                       "'dims': [2, 4, 6]",
                                       "'dims': [2, 4, 6, 7]",
                                       "'dims': [0, 2, 2, 2]",
                                       "'dims': []",
                                       "'phases': 'none'",
                                       "'precison': 'half'",
                                       "'precision': 64",
                                       "'options': 3",
                                       "'options': [{}]",
                                       "'fields': []",
                                       "'fields': {'out': 'half'}",
                                       "'fields': {'out': {'nc': 3}}",
                                       "'fields': {'output': {}}",
                                       "'fields': [{'output': {}}]",
                                       "'fields': {'out': [{}, {'precision': 'half'}]}",
                                       "'scalars': {}",
                                       "'expression': 'x = y'",
                                       "'$schema': 'spec.schema.json'",
                                       "'$schema': 1"};
    static const char *const wholes[] = {
        "3",
        "{}",
        "{'kernel': 'unheard-of'}",
        "{'kernel': ['noise', 'source']}",
        "{'kernel': 'blas'}",
        "{'kernel': ['noise', 'source'], 'options': {'corner_wall': true}}",
        "{'kernel': 'source', 'options': {'corner_wall': [true, false]}}",
        "{'kernel': 'source', 'options': {'corner_wall': 1}}",
        "{'kernel': 'blas', 'expression': 3}",
        "{'kernel': 'blas', 'expression': 'x = a*y', 'scalars': {'a': ['real', 'complex']}}",
        "{'kernel': 'blas', 'expression': 'x = a*y', 'scalars': {'a': 'integer'}}",
        "{'kernel': 'staggered_dslash', 'members': 8, 'reconstruct': [18, 13, 12, 9, 8]}",
        "{'kernel': 'staggered_dslash', 'members': 9}"};
    static const char *const anisotropies[] = {"0", "9e-7", "1e-6", "2.5", "1e6"};
    for (size_t i = 0; i < COUNT(ends); i++)
        probe(text("{'kernel': 'noise', %s}", ends[i]));
    for (size_t i = 0; i < COUNT(wholes); i++)
        probe(wholes[i]);
    for (size_t i = 0; i < COUNT(anisotropies); i++)
        probe(text("{'kernel': 'copy_links', 'fields': {'out': {'anisotropy': %s}}}", anisotropies[i]));
    for (int length = 2048; length <= 2049; length++)
        probe(text("{'kernel': 'blas', 'expression': 'x = %*s'}", length - 4, "y"));
}

static void probe_own_specs(void)
{
    glob_t found;
    expect_true(!glob("{kernelspecs/*,kernelspecs/*/*,tests/lint}.json", GLOB_BRACE, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc; i++) {
        json_t *file = keep_json(json_load_file(found.gl_pathv[i], 0, NULL));
        expect_true(!(json_is_array(file) ? json_array_extend : json_array_append)(probes, file));
    }
    globfree(&found);
}

static char *dumped(const json_t *value)
{
    const size_t size = json_dumpb(value, NULL, 0, JSON_ENCODE_ANY);
    char *json = scratch(size + 1, 1);
    json_dumpb(value, json, size, JSON_ENCODE_ANY);
    return json;
}

DEFINE_TEST(a_validator_takes_what_the_parser_takes)
{
    probes = keep_json(json_array());
    probe_shapes();
    for (size_t i = 0; lf_kernel_builtin_signature(i); i++)
        probe_kernel(keep_json(json_loads(lf_kernel_builtin_signature(i), 0, NULL)));
    for (const lf_format_key *key = lf_format_keys; !SANITIZED && key < lf_format_keys + LF_FORMAT_KEYS;
         key++)
        probe_terms(key->key, lf_names_of_terms(key->vocabulary));
    if (!SANITIZED) {
        probe_terms("parity", lf_names_of_terms(&lf_parities));
        probe_terms("divided", lf_axes_names());
        probe_own_specs();
    }
    const outcome verdict = run("jsonschema", "--error-format", "<{error.absolute_path[0]}>", "-i",
                                write_text("probes.json", dumped(probes)), SCHEMA);
    if (verdict.exit_status == 127 && !getenv("CI"))
        skip();
    expect_exit(verdict, 1, "<0>");
    size_t i;
    const json_t *spec;
    json_array_foreach (probes, i, spec) {
        const bool is_valid = !strstr(verdict.err, text("<%zu>", i));
        expect(parser_takes(dumped(spec)) == is_valid, "only the %s takes %.200s: %s",
               is_valid ? "schema" : "parser", dumped(spec), is_valid ? lf_context_error(context) : "");
    }
}

TEST_MAIN(TEST(the_published_schema_is_current), TEST(a_validator_takes_what_the_parser_takes))
