/* Gauge files as they are stored, for the commands that are no jobs of the library. */
#ifndef CLI_GAUGE_FILE_H
#define CLI_GAUGE_FILE_H

#include "cli/cli.h"

/* Reads a file, as --dims and --ignore-checksum say. */
bool cli_read_gauge(cli *c, const char *path, lf_field **links, lf_read_report *report);

/* The same, but if the ranks cannot share the lattice and no --grid is given, the first takes all of it. The
 * others then return false, with no failure. */
bool cli_read_any_gauge(cli *c, const char *path, lf_field **links, lf_read_report *report);

/* Reads a file in that way, and reports what its links are. */
void cli_describe_gauge(cli *c, const char *path);

#endif
