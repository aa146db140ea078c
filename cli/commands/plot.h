/* A plot in the terminal, with a row for each time slice. */
#ifndef CLI_COMMANDS_PLOT_H
#define CLI_COMMANDS_PLOT_H

#include "cli/cli.h"

/* Draws `count` values against t. One that is NaN has no bar. */
void cli_plot(const cli *c, const char *title, const double *values, int count);

#endif
