/* latforge gen */
#include "cli/cli.h"

#include <errno.h>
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

/* An unchanged file keeps its date, so that make does not compile it again. */
static bool already_holds(const char *path, const char *source)
{
    FILE *file = fopen(path, "r");
    int next = 0;
    while (file && (next = getc(file)) == (unsigned char)*source && *source)
        source++;
    if (file)
        fclose(file);
    return next == EOF && !*source;
}

static bool save(const char *path, const char *source)
{
    FILE *file = fopen(path, "w");
    const bool written = file && fputs(source, file) >= 0;
    if (file && fclose(file) == 0 && written)
        return true;
    const int cause = errno;
    if (file)
        remove(path);
    errno = cause;
    return false;
}

static bool write_source(cli *c, const char *folder, const lf_variant *variant)
{
    char path[PATH_MAX], *source;
    if (snprintf(path, sizeof path, "%s/%s.cu", folder, variant->name) >= (int)sizeof path)
        return cli_fail(c, EXIT_USAGE, "the name of the output folder is too long");
    if (!cli_ok(c, lf_variant_source(c->context, variant, &source)))
        return false;
    make_folders(path);
    if (!already_holds(path, source) && !save(path, source)) {
        cli_fail(c, EXIT_FAILED, "%s: cannot write: %s", path, strerror(errno));
    } else {
        cli_append(c, "files", cli_text(path));
        cli_say(c, "%s\n", path);
    }
    free(source);
    return !c->exit_status;
}

static void run(cli *c)
{
    const char *folder = cli_value(c, "-o", 0);
    if (!folder || !*folder) {
        cli_fail(c, EXIT_USAGE, "gen needs -o DIR, the folder to write to");
        return;
    }
    lf_variants *variants;
    bool good = cli_open(c, LF_BACKEND_HOST) && cli_load_specs(c, &variants);
    for (size_t i = 0; good && c->is_first && i < lf_variants_count(variants); i++)
        good = write_source(c, folder, lf_variants_get(variants, i));
}

static const cli_option options[] = {{"-o", "DIR", "the folder to write to; it is made if missing", false},
                                     {0}};

const cli_command cli_gen = {
    "gen", "SPEC... -o DIR", "Write one self-contained CUDA file for each variant of the specs",
    1,     INT_MAX,          options,
    run};
