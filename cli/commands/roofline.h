/* The results of latforge bench as a roofline plot in SVG. */
#ifndef CLI_COMMANDS_ROOFLINE_H
#define CLI_COMMANDS_ROOFLINE_H

#include "cli/cli.h"

/* Plots the results that bench has put in the output, and saves the plot at `path`. */
void cli_plot_roofline(cli *c, const char *path);

#endif
