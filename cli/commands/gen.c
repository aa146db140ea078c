/* latforge gen */
#include "cli/commands/commands.h"
#include "cli/generated_files.h"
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

/* False, having failed the run, if the path does not fit. */
static bool path_of(cli *c, char path[PATH_MAX], const char *name, const char *extension)
{
    return snprintf(path, PATH_MAX, "%s/%s.%s", cli_value(c, "output"), name, extension) < PATH_MAX ||
           cli_fail(c, EXIT_USAGE, "the name of the output folder is too long");
}

/* Takes over `content`, and lists the file in the result under `key`, and among the `files` of its spec. */
static bool write_file(cli *c, const char *name, const char *extension, char *content, const char *key,
                       json_t *files)
{
    char path[PATH_MAX];
    if (path_of(c, path, name, extension)) {
        if (c->is_first)
            make_folders(path);
        if (cli_ok(c, lf_file_save_text(c->context, path, content))) {
            cli_append(c, key, cli_text(path));
            cli_note_file(files, strrchr(path, '/') + 1, content);
            if (strcmp(key, "files") == 0)
                cli_say(c, "%s\n", path);
        }
    }
    free(content);
    return !c->exit_status;
}

/* Refuses the run before it writes anything, if a file would be lost. */
static bool check_places(cli *c, const lf_variants *variants)
{
    json_t *names = json_object();
    for (size_t i = 0; !c->exit_status && i < lf_variants_count(variants); i++) {
        const lf_variant *variant = lf_variants_get(variants, i);
        char path[PATH_MAX];
        if (json_object_get(names, variant->name))
            cli_fail(
                c, EXIT_USAGE,
                "the kernel %s is defined twice, so two files would be named %s; give one spec a \"name\"",
                variant->kernel, variant->name);
        json_object_set_new(names, variant->name, json_true());
        for (int is_header = 0; c->is_first && is_header < 2; is_header++)
            if (path_of(c, path, variant->name, is_header ? "h" : "cu"))
                cli_may_generate(c, path);
    }
    json_decref(names);
    return !c->exit_status;
}

/* The variants of spec k end before ends[k]. One that several give belongs to the first. */
static void write_units(cli *c, const lf_variants *variants, const size_t *ends)
{
    json_t *made = json_object();
    char *content;
    size_t i = 0;
    for (int spec = 0; spec < c->input_count; spec++) {
        json_t *files = cli_files_of_spec(made, c->inputs[spec]);
        for (; !c->exit_status && i < ends[spec]; i++) {
            const lf_variant *variant = lf_variants_get(variants, i);
            if (cli_ok(c, lf_variant_source(c->context, variant, &content)) &&
                write_file(c, variant->name, "cu", content, "files", files) &&
                cli_ok(c, lf_variant_header(c->context, variant, &content)))
                write_file(c, variant->name, "h", content, "headers", files);
        }
    }
    if (!c->exit_status && c->input_count && c->is_first)
        cli_remove_stale_files(c, cli_value(c, "output"), made);
    json_decref(made);
}

static void run(cli *c)
{
    const bool wants_schema = cli_has(c, "schema");
    size_t *ends = calloc((size_t)c->input_count + 1, sizeof *ends);
    if (!ends)
        cli_fail(c, EXIT_FAILED, "out of host memory");
    if (!c->input_count && !wants_schema)
        cli_fail(c, EXIT_USAGE, "gen needs SPEC... -o DIR; see latforge gen --help");
    lf_variants *variants;
    char *content;
    bool good = ends && !c->exit_status && cli_open(c, LF_BACKEND_HOST) &&
                cli_ok(c, lf_variants_create(c->context, &variants));
    for (int i = 0; good && i < c->input_count; i++) {
        good = cli_ok(c, lf_variants_add_file(variants, c->inputs[i]));
        ends[i] = lf_variants_count(variants);
    }
    good = good && check_places(c, variants);
    if (good && wants_schema)
        good = cli_ok(c, lf_spec_schema(c->context, &content)) &&
               write_file(c, "spec.schema", "json", content, "files", NULL) &&
               cli_ok(c, lf_spectrum_schema(c->context, &content)) &&
               write_file(c, "spectrum.schema", "json", content, "files", NULL);
    if (good)
        write_units(c, variants, ends);
    free(ends);
}

static const lf_option options[] = {
    {"output", LF_OPTION_PATH, "DIR", "the folder to write to, which is made if missing",
     .expected = "a folder", .is_required = true, .letter = 'o'},
    {"schema", LF_OPTION_SWITCH,
     .help = "write the JSON Schemas of specs and of spectrum's jobs; SPEC is then optional"},
    {0},
};

const cli_command cli_gen = {
    "gen", "SPEC... -o DIR", "Write a self-contained CUDA file and its header for each variant of the specs",
    run,   SPEC_FILES,       .options = options};
