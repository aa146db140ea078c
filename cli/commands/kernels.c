/* latforge kernels */
#include "cli/commands/commands.h"
#include "cli/report.h"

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

static void run(cli *c)
{
    for (size_t i = 0; lf_kernel_builtin_signature(i); i++) {
        json_t *signature = json_loads(lf_kernel_builtin_signature(i), 0, NULL), *meaning;
        cli_append(c, "kernels", signature);
        if (c->exit_status)
            return;
        cli_say(c, "%s: %s\n", text_of(signature, "name"), text_of(signature, "summary"));
        say_names(c, signature, "fields");
        say_names(c, signature, "scalars");
        say_names(c, signature, "results");
        const char *option;
        json_object_foreach (json_object_get(signature, "options"), option, meaning)
            cli_say(c, "    option   %s: %s\n", option, json_string_value(meaning));
    }
}

const cli_command cli_kernels = {"kernels", "", "List the built-in kernels, with their arguments and options",
                                 run, .inputs = NO_INPUT};
