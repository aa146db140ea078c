#include "cli/gauge_file.h"

#include "cli/report.h"
#include "cli/setup.h"

static lf_status read_gauge(cli *c, const char *path, lf_field **links, lf_read_report *report)
{
    lf_read_params params = {.size = sizeof params, .ignore_checksum = cli_has(c, "ignore-checksum")};
    *report = (lf_read_report){.size = sizeof *report};
    lf_options_coordinates(c->options, "dims", 0, params.dims);
    return lf_gauge_read(c->context, path, &params, links, report);
}

bool cli_read_gauge(cli *c, const char *path, lf_field **links, lf_read_report *report)
{
    return cli_ok(c, read_gauge(c, path, links, report));
}

/* The only argument that the library can refuse here is the grid. */
bool cli_read_any_gauge(cli *c, const char *path, lf_field **links, lf_read_report *report)
{
    const lf_status status = read_gauge(c, path, links, report);
    if (status != LF_ERR_ARGUMENT || lf_context_describe(c->context)->ranks == 1 || cli_has(c, "grid"))
        return cli_ok(c, status);
    fprintf(stderr, "latforge: warning: the first rank goes on alone: %s\n", lf_context_error(c->context));
    cli_close(c);
    c->is_alone = true;
    return c->is_first && cli_open(c, c->backend) && cli_read_gauge(c, path, links, report);
}

void cli_describe_gauge(cli *c, const char *path)
{
    lf_field *links = NULL;
    lf_read_report report;
    double plaquette, spatial, temporal, trace;
    if (!cli_read_any_gauge(c, path, &links, &report) ||
        !cli_ok(c, lf_links_plaquette(links, &plaquette, &spatial, &temporal)) ||
        !cli_ok(c, lf_links_means(links, &trace, NULL, NULL)))
        return;
    const int *dims = lf_lattice_dims(lf_field_lattice(links)), nc = lf_field_describe(links)->nc;
    cli_report_part(c, lf_field_lattice(links));
    cli_put(c, "format", json_string(report.format));
    cli_put(c, "dims", cli_dims(dims));
    cli_put(c, "nc", json_integer(nc));
    cli_put(c, "plaquette", cli_number(plaquette));
    cli_put(c, "plaquette_spatial", cli_number(spatial));
    cli_put(c, "plaquette_temporal", cli_number(temporal));
    cli_put(c, "link_trace", cli_number(trace));
    cli_put(c, "checksum", json_string(report.checksum));
    const char *precision = report.precision == LF_DOUBLE ? "double" : "single",
               *boundary = report.has_open_time ? "open" : "periodic";
    cli_put(c, "precision", json_string(precision));
    cli_put(c, "boundary", json_string(boundary));
    cli_say(c, "format      %s\nextents     %dx%dx%dx%d\nnc          %d\nchecksum    %s\n", report.format,
            dims[0], dims[1], dims[2], dims[3], nc, report.checksum);
    cli_say(c, "precision   %s\nboundary    %s\n", precision, boundary);
    cli_say(c, "plaquette   %.12f (spatial %.12f, temporal %.12f)\nlink trace  %.12f\n", plaquette, spatial,
            temporal, trace);
}
