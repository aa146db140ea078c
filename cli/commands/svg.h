/* An SVG file that is drawn in memory, and then saved whole. */
#ifndef CLI_COMMANDS_SVG_H
#define CLI_COMMANDS_SVG_H

#include "cli/cli.h"

/* The edges of the plot within the page. A legend fits to its right. */
enum { LEFT = 70, RIGHT = 560, TOP = 40, BOTTOM = 400, PAGE_WIDTH = 740, PAGE_HEIGHT = 450 };

typedef struct {
    FILE *file;
    char *text;
    size_t length;
} cli_svg;

/* Starts a white page. Returns whether `file` can be drawn to; cli_svg_save() must follow either way. */
bool cli_svg_begin(cli_svg *svg);

/* Ends the page, writes it to `path` and frees it. A failure fails the run. Collective. */
void cli_svg_save(cli *c, cli_svg *svg, const char *path);

#endif
