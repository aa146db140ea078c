/* latforge gen */
#include "cli/commands/commands.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A folder that cannot be made shows when the first file is written. */
static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* Takes over `content`. */
static bool write_file(cli *c, const char *folder, const char *name, const char *extension, char *content)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s.%s", folder, name, extension) >= (int)sizeof path) {
        cli_fail(c, EXIT_USAGE, "the name of the output folder is too long");
    } else {
        if (c->is_first)
            make_folders(path);
        if (cli_ok(c, lf_file_save_text(c->context, path, content))) {
            cli_append(c, "files", cli_text(path));
            cli_say(c, "%s\n", path);
        }
    }
    free(content);
    return !c->exit_status;
}

static void run(cli *c)
{
    const char *folder = cli_value(c, "output");
    const bool wants_schema = cli_has(c, "schema");
    if (!c->input_count && !wants_schema)
        cli_fail(c, EXIT_USAGE, "gen needs SPEC... -o DIR; see latforge gen --help");
    lf_variants *variants;
    char *content;
    bool good = !c->exit_status && cli_open(c, LF_BACKEND_HOST) && cli_load_specs(c, &variants);
    if (good && wants_schema)
        good = cli_ok(c, lf_spec_schema(c->context, &content)) &&
               write_file(c, folder, "spec.schema", "json", content);
    for (size_t i = 0; good && i < lf_variants_count(variants); i++) {
        const lf_variant *variant = lf_variants_get(variants, i);
        good = cli_ok(c, lf_variant_source(c->context, variant, &content)) &&
               write_file(c, folder, variant->name, "cu", content);
    }
}

static const lf_option options[] = {
    {"output", LF_OPTION_PATH, "DIR", "the folder to write to, which is made if missing",
     .expected = "a folder", .is_required = true, .letter = 'o'},
    {"schema", LF_OPTION_SWITCH,
     .help = "write spec.schema.json, the JSON Schema of specs; SPEC is then optional"},
    {0},
};

const cli_command cli_gen = {
    "gen", "SPEC... -o DIR", "Write one self-contained CUDA file for each variant of the specs",
    run,   SPEC_FILES,       .options = options};
