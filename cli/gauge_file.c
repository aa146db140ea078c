/* What the commands that read or write a gauge file share. */
#include "cli/cli.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

bool cli_read_gauge(cli *c, const char *path, lf_field **links, lf_read_report *report)
{
    lf_read_params params = {.size = sizeof params, .ignore_checksum = cli_has(c, "--ignore-checksum")};
    *report = (lf_read_report){.size = sizeof *report};
    return cli_extents(c, "--dims", params.dims) &&
           cli_ok(c, lf_gauge_read(c->context, path, &params, links, report));
}

bool cli_reunitarise(cli *c, lf_field *links)
{
    if (cli_has(c, "--no-reunitarise"))
        return true;
    double change = 0;
    const lf_status status = lf_links_reunitarise(links, &change);
    if (status == LF_ERR_NUMERIC)
        return cli_fail(c, EXIT_USAGE, "%s: %s; --no-reunitarise uses them as they are", c->operands[0],
                        lf_context_error(c->context));
    if (change > 1e-4)
        cli_warn(
            "the links were far from SU(Nc) before reunitarising; --no-reunitarise uses them as they are",
            NULL);
    return cli_ok(c, status);
}

bool cli_plaquette(cli *c, const lf_field *links, double *plaquette)
{
    double spatial = 0, temporal = 0;
    const lf_status status = lf_links_plaquette(links, &spatial, &temporal);
    *plaquette = (spatial + temporal) / 2;
    return cli_ok(c, status);
}

static bool same_inode(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool cli_same_file(const char *a, const char *b)
{
    char copies[4][PATH_MAX];
    for (int i = 0; i < 4; i++)
        snprintf(copies[i], sizeof copies[i], "%s", i % 2 ? b : a);
    return same_inode(a, b) || (strcmp(basename(copies[0]), basename(copies[1])) == 0 &&
                                same_inode(dirname(copies[2]), dirname(copies[3])));
}

bool cli_write_params(cli *c, lf_write_params *params)
{
    int format = -1, precision = -1;
    const bool good = cli_choice(c, "--format", CLI_FORMATS, &format) &&
                      cli_choice(c, "--file-precision", CLI_PRECISIONS, &precision);
    *params = (lf_write_params){sizeof *params, (lf_file_format)(LF_FORMAT_MILC + format),
                                (lf_precision)(LF_DOUBLE + precision)};
    return good;
}
