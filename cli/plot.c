/* A plot in the terminal, with a row for each time slice. */
#include "cli/cli.h"

#include <math.h>

enum { WIDTH = 56 };

void cli_plot(const cli *c, const char *title, const json_t *values, size_t count)
{
    double top = 0;
    for (size_t t = 0; t < count; t++)
        top = fmax(top, json_number_value(json_array_get(values, t)));
    cli_say(c, "\n%4s  %s\n", "t", title);
    for (size_t t = 0; t < count; t++) {
        const json_t *value = json_array_get(values, t);
        const int length = top > 0 ? (int)lround(WIDTH * json_number_value(value) / top) : 0;
        cli_say(c, "%4zu  |", t);
        for (int i = 0; i < length; i++)
            cli_say(c, "#");
        if (json_is_number(value))
            cli_say(c, " %.3f", json_number_value(value));
        cli_say(c, "\n");
    }
}
