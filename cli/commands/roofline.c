/* Both axes of the plot are logarithmic. */
#include "cli/commands/roofline.h"

#include "cli/commands/svg.h"

#include <math.h>
#include <string.h>

typedef struct {
    FILE *file;
    double x_low, x_high, y_low, y_high; /* powers of ten */
} plot;

static const struct {
    const char *kernel, *colour;
} kinds[] = {
    {"staggered_normal", "#d55e00"}, {"staggered_dslash", "#0072b2"}, {"blas", "#009e73"}, {"", "#777777"}};

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static double across(const plot *p, double power)
{
    return LEFT + (RIGHT - LEFT) * (power - p->x_low) / (p->x_high - p->x_low);
}

static double up(const plot *p, double power)
{
    return BOTTOM - (BOTTOM - TOP) * (power - p->y_low) / (p->y_high - p->y_low);
}

static void draw_axes(const plot *p, double copy_gbs)
{
    for (int power = (int)p->x_low; power <= (int)p->x_high; power++)
        fprintf(p->file,
                "<path d='M%.1f %dV%d' stroke='#ddd'/><text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n",
                across(p, power), TOP, BOTTOM, across(p, power), BOTTOM + 18, pow(10, power));
    for (int power = (int)p->y_low; power <= (int)p->y_high; power++)
        fprintf(p->file,
                "<path d='M%d %.1fH%d' stroke='#ddd'/><text x='%d' y='%.1f' text-anchor='end'>%g</text>\n",
                LEFT, up(p, power), RIGHT, LEFT - 6, up(p, power) + 4, pow(10, power));
    fprintf(p->file, "<text x='%d' y='%d' text-anchor='middle'>flops for each compulsory byte</text>\n",
            (LEFT + RIGHT) / 2, PAGE_HEIGHT - 10);
    fprintf(p->file, "<text x='%d' y='%d'>Gflop/s, and the roof of the copy rate, %.0f GB/s</text>\n", LEFT,
            TOP - 14, copy_gbs);
    fprintf(p->file, "<path d='M%d %.1fL%d %.1f' stroke='black'/>\n", LEFT, up(p, p->x_low + log10(copy_gbs)),
            RIGHT, up(p, p->x_high + log10(copy_gbs)));
}

/* Variants' names are C identifiers, so they need no escaping. */
static void draw_results(const plot *p, const json_t *results)
{
    size_t i;
    const json_t *result;
    unsigned listed = 0;
    json_array_foreach (results, i, result) {
        const char *name = json_string_value(json_object_get(result, "name"));
        const double gflops = number(result, "gflops");
        int kind = 0;
        while (strncmp(name, kinds[kind].kernel, strlen(kinds[kind].kernel)) != 0)
            kind++;
        if (!(gflops > 0))
            continue;
        fprintf(
            p->file, "<circle cx='%.1f' cy='%.1f' r='4' fill='%s' opacity='0.8'><title>%s</title></circle>\n",
            across(p, log10(gflops / number(result, "gbs"))), up(p, log10(gflops)), kinds[kind].colour, name);
        if (!(listed >> kind & 1))
            fprintf(p->file, "<text x='%d' y='%d' fill='%s'>&#9679; %s</text>\n", RIGHT + 20,
                    TOP + 20 + 20 * kind, kinds[kind].colour,
                    *kinds[kind].kernel ? kinds[kind].kernel : "others");
        listed |= 1U << kind;
    }
}

void cli_plot_roofline(cli *c, const char *path)
{
    const json_t *results = json_object_get(c->output, "results"), *result;
    const double copy_gbs = number(c->output, "copy_gbs") * number(c->output, "ranks");
    plot p = {NULL, 0, 1, floor(log10(copy_gbs)), 0};
    size_t i;
    json_array_foreach (results, i, result)
        if (number(result, "gflops") > 0) {
            const double intensity = log10(number(result, "gflops") / number(result, "gbs"));
            p.x_low = fmin(p.x_low, floor(intensity));
            p.x_high = fmax(p.x_high, ceil(intensity));
            p.y_low = fmin(p.y_low, floor(log10(number(result, "gflops"))));
        }
    p.y_low = fmin(p.y_low, floor(p.x_low + log10(copy_gbs)));
    p.y_high = ceil(p.x_high + log10(copy_gbs));
    cli_svg svg;
    if (cli_svg_begin(&svg)) {
        p.file = svg.file;
        draw_axes(&p, copy_gbs);
        draw_results(&p, results);
    }
    cli_svg_save(c, &svg, path);
}
