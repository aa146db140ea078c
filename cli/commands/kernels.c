/* latforge kernels */
#include "cli/commands/commands.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <stdlib.h>
#include <string.h>

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* A name that stands twice in a row is one argument whose rules depend on an option. */
static void say_names(const cli *c, const json_t *signature, const char *key)
{
    const char *previous = "";
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(signature, key), i, entry) {
        if (i == 0)
            cli_say(c, "    %-9s%s", key, text_of(entry, "name"));
        else if (strcmp(previous, text_of(entry, "name")) != 0)
            cli_say(c, ", %s", text_of(entry, "name"));
        previous = text_of(entry, "name");
    }
    if (*previous)
        cli_say(c, "\n");
}

static void say_options(const cli *c, json_t *signature)
{
    const char *option;
    const json_t *meaning;
    json_object_foreach (json_object_get(signature, "options"), option, meaning)
        cli_say(c, "    option   %s: %s\n", option, json_string_value(meaning));
}

static void say_briefly(const cli *c, json_t *signature)
{
    say_names(c, signature, "fields");
    say_names(c, signature, "scalars");
    say_names(c, signature, "results");
    say_options(c, signature);
}

/* A number or a formula, or a list of them with `between` between. */
static void say_value(const cli *c, const char *before, const json_t *value, const char *between)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        say_value(c, i ? between : before, json_array_get(value, i), between);
    if (json_is_string(value))
        cli_say(c, "%s%s", before, json_string_value(value));
    else if (json_is_integer(value))
        cli_say(c, "%s%" JSON_INTEGER_FORMAT, before, json_integer_value(value));
    else if (json_is_real(value) || json_is_boolean(value))
        cli_say(c, "%s%.0f", before, json_real_value(value) + json_is_true(value));
}

/* Says `words` for a key that is true, and with its condition for one that is a formula. */
static void say_switch(const cli *c, const json_t *entry, const char *key, const char *words)
{
    const json_t *value = json_object_get(entry, key);
    if (json_is_string(value))
        cli_say(c, "%s if %s", words, json_string_value(value));
    else if (json_is_true(value) || json_number_value(value) != 0)
        cli_say(c, "%s", words);
}

static void say_field(const cli *c, const json_t *entry)
{
    const char *access = text_of(entry, "access") ? text_of(entry, "access") : "read";
    cli_say(c, "%s, %s", text_of(entry, "kind"),
            *access == 'r'   ? "read"
            : *access == 'w' ? "written"
            : *access == 'u' ? "updated"
                             : "added to");
    say_value(c, ", nc ", json_object_get(entry, "nc"), "");
    say_value(c, ", ns ", json_object_get(entry, "ns"), "");
    say_value(c, ", reach ", json_object_get(entry, "reach"), "");
    say_switch(c, entry, "corners", " with corners");
    if (text_of(entry, "sites") && strcmp(text_of(entry, "sites"), "opposite") == 0)
        cli_say(c, ", on the opposite parity");
    say_switch(c, entry, json_object_get(entry, "tile") ? "tile" : "set", ", a set");
    say_value(c, ", reconstruct ", json_object_get(entry, "reconstruct"), " or ");
}

static void say_number(const cli *c, const json_t *entry, bool is_result)
{
    const json_t *range = json_object_get(entry, "range"), *is_complex = json_object_get(entry, "complex");
    if (json_is_string(is_complex))
        cli_say(c, "complex if %s, or else ", json_string_value(is_complex));
    cli_say(c, "%s",
            json_is_true(is_complex) || json_number_value(is_complex) != 0 ? "complex"
            : json_is_true(json_object_get(entry, "address"))              ? "address"
            : range                                                        ? "integer"
                                                                           : "real");
    say_value(c, " from ", range ? range : json_object_get(entry, "between"), " to ");
    if (is_result)
        say_switch(c, entry, "maximum", ", the largest magnitude");
    say_value(c, ", an array of ", json_object_get(entry, "shape"), " x ");
    say_switch(c, entry, "matrix", ", for each pair of vectors");
    say_switch(c, entry, "per_slice", ", may differ between time slices");
    say_switch(c, entry, "per_rank", ", may differ between ranks");
}

/* `key` is "fields", "scalars" or "results". */
static void say_arguments(const cli *c, const json_t *signature, const char *key)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(signature, key), i, entry) {
        cli_say(c, "    %-9.*s%s: ", (int)strlen(key) - 1, key, text_of(entry, "name"));
        if (*key == 'f')
            say_field(c, entry);
        else
            say_number(c, entry, *key == 'r');
        if (*key == 'r')
            say_switch(c, signature, "per_slice", ", for each time slice");
        say_switch(c, entry, "each", ", one for each member");
        say_value(c, "; only if ", json_object_get(entry, "when"), "");
        cli_say(c, "\n");
    }
}

static void say_line(const cli *c, const char *start, const json_t *value)
{
    say_value(c, start, value, ", ");
    cli_say(c, "%s", value ? "\n" : "");
}

static void say_in_full(const cli *c, json_t *signature)
{
    size_t i;
    const json_t *entry;
    say_arguments(c, signature, "fields");
    say_arguments(c, signature, "scalars");
    say_arguments(c, signature, "results");
    say_options(c, signature);
    say_line(c, "    parity   by default ", json_object_get(signature, "parity"));
    say_line(c, "    ns       by default ", json_object_get(signature, "ns"));
    say_line(c, "    members  up to ", json_object_get(signature, "members"));
    say_line(c, "    only in  ", json_object_get(signature, "precisions"));
    if (json_is_true(json_object_get(signature, "sets")))
        cli_say(c, "    sets     its spinors may be sets of one count\n");
    json_array_foreach (json_object_get(signature, "requires"), i, entry)
        say_line(c, "    requires ", json_object_get(entry, "that"));
    json_array_foreach (json_object_get(signature, "properties"), i, entry) {
        cli_say(c, "    property %s", text_of(entry, "is"));
        say_value(c, " from ", json_object_get(entry, "from"), ", ");
        say_value(c, " to ", json_object_get(entry, "to"), ", ");
        say_value(c, "; only if ", json_object_get(entry, "when"), "");
        cli_say(c, "\n");
    }
}

/* Takes over `signature`. A kernel that has been shown already is passed over. */
static void show(cli *c, json_t *signature)
{
    size_t i;
    const json_t *shown;
    json_array_foreach (json_object_get(c->output, "kernels"), i, shown)
        if (json_equal(shown, signature)) {
            json_decref(signature);
            return;
        }
    cli_append(c, "kernels", signature);
    if (c->exit_status)
        return;
    cli_say(c, "%s", text_of(signature, "name"));
    say_value(c, ": ", json_object_get(signature, "summary"), "");
    cli_say(c, "\n");
    (c->input_count ? say_in_full : say_briefly)(c, signature);
}

/* Shows the built-in kernel of that name, or all if it is NULL. Returns whether there was any. */
static bool show_built_in(cli *c, const char *name)
{
    bool found = false;
    for (size_t i = 0; !c->exit_status && lf_kernel_builtin_signature(i); i++) {
        json_t *signature = json_loads(lf_kernel_builtin_signature(i), 0, NULL);
        if (name && signature && strcmp(text_of(signature, "name"), name) != 0) {
            json_decref(signature);
            continue;
        }
        found = true;
        show(c, signature);
    }
    return found;
}

static void show_variants(cli *c, const lf_variants *variants)
{
    for (size_t i = 0; !c->exit_status && i < lf_variants_count(variants); i++) {
        const lf_variant *variant = lf_variants_get(variants, i);
        char *text;
        if (!variant->is_own) {
            show_built_in(c, variant->kernel);
        } else if (cli_ok(c, lf_variant_json(c->context, variant, &text))) {
            json_t *spec = json_loads(text, 0, NULL);
            show(c, json_incref(json_object_get(spec, "signature")));
            json_decref(spec);
            free(text);
        }
    }
}

/* A word without a dot or a slash is a name. As a spec, it may be spelt in other ways, and a wrong one gets
 * advice. */
static void show_operand(cli *c, const char *word)
{
    const bool is_name = !strpbrk(word, "./");
    lf_variants *variants;
    if ((is_name && show_built_in(c, word)) || (!c->context && !cli_open(c, LF_BACKEND_HOST)) ||
        !cli_ok(c, lf_variants_create(c->context, &variants)))
        return;
    json_t *named = json_pack("{so}", "kernel", cli_text(word));
    char *spec = json_dumps(named, 0);
    if (cli_ok(c, is_name ? lf_variants_add_json(variants, spec) : lf_variants_add_file(variants, word)))
        show_variants(c, variants);
    free(spec);
    json_decref(named);
    lf_variants_destroy(variants);
}

static void run(cli *c)
{
    if (!c->input_count)
        show_built_in(c, NULL);
    for (int i = 0; !c->exit_status && i < c->input_count; i++)
        show_operand(c, c->inputs[i]);
}

const cli_command cli_kernels = {"kernels", "[NAME | SPEC]...",
                                 "List the built-in kernels, or describe the arguments and options of some",
                                 run, .inputs = SPEC_FILES};
