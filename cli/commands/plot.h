/* Plots in the terminal, with a row for each point, and as SVG. */
#ifndef CLI_COMMANDS_PLOT_H
#define CLI_COMMANDS_PLOT_H

#include "cli/cli.h"

/* Draws `count` values against t. One that is NaN has no bar. */
void cli_plot(const cli *c, const char *title, const double *values, int count);

/* Values with their errors. A point that is NaN is left out, and an error that is NaN has no bar. */
typedef struct {
    const char *name;
    int count;
    const double *x; /* NULL for 0, 1, 2 and so on */
    const double *values;
    const double *errors; /* may be NULL */
} cli_series;

typedef struct {
    const char *x_name, *y_name;
    const cli_series *series;
    int count;
    double level; /* a line is drawn there, unless it is 0 */
} cli_figure;

/* Draws each series in the terminal, all on one scale. A long one shows only some of its points. */
void cli_show_figure(const cli *c, const cli_figure *figure);

/* Tries the path in the option "plot", if that is given. It must be none of the command's other files, also
 * of those that have not been read yet. Collective. */
bool cli_check_plot(cli *c);

/* Writes all series into one SVG file. Collective. */
void cli_save_figure(cli *c, const cli_figure *figure, const char *path);

#endif
