#include "cli/commands/svg.h"

#include "cli/report.h"

#include <stdlib.h>

bool cli_svg_begin(cli_svg *svg)
{
    svg->text = NULL;
    svg->file = open_memstream(&svg->text, &svg->length);
    if (svg->file)
        fprintf(svg->file,
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' "
                "font-size='13'>\n"
                "<rect width='100%%' height='100%%' fill='white'/>\n",
                PAGE_WIDTH, PAGE_HEIGHT);
    return svg->file;
}

void cli_svg_save(cli *c, cli_svg *svg, const char *path)
{
    if (svg->file)
        fprintf(svg->file, "</svg>\n");
    if (!svg->file || (ferror(svg->file) | fclose(svg->file)))
        cli_fail(c, EXIT_FAILED, "out of host memory");
    else
        cli_ok(c, lf_file_save_text(c->context, path, svg->text));
    free(svg->text);
}
