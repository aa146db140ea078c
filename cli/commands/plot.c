#include "cli/commands/plot.h"

#include "cli/report.h"

#include <math.h>

enum { WIDTH = 56 };

void cli_plot(const cli *c, const char *title, const double *values, int count)
{
    double top = 0;
    for (int t = 0; t < count; t++)
        top = fmax(top, values[t]);
    cli_say(c, "\n%4s  %s\n", "t", title);
    for (int t = 0; t < count; t++) {
        const int length = values[t] > 0 ? (int)lround(WIDTH * values[t] / top) : 0;
        cli_say(c, "%4d  |", t);
        for (int i = 0; i < length; i++)
            cli_say(c, "#");
        if (!isnan(values[t]))
            cli_say(c, " %.3f", values[t]);
        cli_say(c, "\n");
    }
}
