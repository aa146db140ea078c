#include "cli/commands/plot.h"

#include "cli/commands/svg.h"
#include "cli/report.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 56, MOST_ROWS = 32 };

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

typedef struct {
    double low, high;
} range;

static double x_of(const cli_series *s, int i)
{
    return s->x ? s->x[i] : i;
}

static double error_of(const cli_series *s, int i)
{
    return s->errors && isfinite(s->errors[i]) ? s->errors[i] : 0;
}

static range widened(range r, double value)
{
    return isfinite(value) ? (range){fmin(r.low, value), fmax(r.high, value)} : r;
}

/* The values' range starts at 0 unless some are negative. Error bars widen it by at most a quarter, so that
 * one noisy point does not flatten the rest. */
static void find_ranges(const cli_figure *f, range *x, range *y)
{
    range bars = *y = widened((range){0, 0}, f->level);
    *x = (range){0, 0};
    for (const cli_series *s = f->series; s < f->series + f->count; s++)
        for (int i = 0; i < s->count; i++) {
            *x = widened(*x, x_of(s, i));
            *y = widened(*y, s->values[i]);
            bars = widened(bars, s->values[i] + error_of(s, i));
        }
    y->high = fmin(bars.high, y->high + (y->high - y->low) / 4);
    x->high += x->high == x->low;
    y->high += y->high == y->low;
}

/* Where `value` falls, from `first` at the range's low end to `last` at its high end, and never beyond. */
static double place(range r, double value, int first, int last)
{
    return first + (last - first) * fmin(1, fmax(0, (value - r.low) / (r.high - r.low)));
}

static void show_point(const cli *c, const cli_series *s, int i, range y, double level)
{
    const double value = s->values[i], error = error_of(s, i);
    char row[WIDTH + 1] = "";
    memset(row, ' ', WIDTH);
    if (level != 0)
        row[lround(place(y, level, 0, WIDTH - 1))] = ':';
    if (isfinite(value)) {
        const long from = lround(place(y, value - error, 0, WIDTH - 1));
        memset(row + from, '-', (size_t)(lround(place(y, value + error, 0, WIDTH - 1)) - from + 1));
        row[lround(place(y, value, 0, WIDTH - 1))] = 'o';
    }
    cli_say(c, "%6.4g  |%s", x_of(s, i), isfinite(value) || level != 0 ? row : "");
    if (isfinite(value))
        cli_say(c, " %.4f", value);
    if (isfinite(value) && error > 0)
        cli_say(c, " +- %.4f", error);
    cli_say(c, "\n");
}

void cli_show_figure(const cli *c, const cli_figure *figure)
{
    range x, y;
    find_ranges(figure, &x, &y);
    for (const cli_series *s = figure->series; s < figure->series + figure->count; s++) {
        cli_say(c, "\n%6s  %s%s%s\n", figure->x_name, figure->y_name, s->name ? ", " : "",
                s->name ? s->name : "");
        const int stride = s->count > MOST_ROWS ? (s->count + MOST_ROWS - 2) / MOST_ROWS : 1;
        for (int i = 0; i < s->count; i += stride)
            show_point(c, s, i, y, figure->level);
    }
}

/* Names may come from a job file, so their markup is escaped. */
static void draw_text(FILE *svg, double x, double y, const char *anchor, const char *colour, const char *text)
{
    fprintf(svg, "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>", x, y, anchor, colour);
    for (; *text; text++)
        if (strchr("<>&", *text))
            fprintf(svg, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, svg);
    fprintf(svg, "</text>\n");
}

/* Grid lines at 1, 2 or 5 times a power of ten. */
static void draw_grid(FILE *svg, range r, bool is_across)
{
    const double power = pow(10, floor(log10((r.high - r.low) / 4))), steps = (r.high - r.low) / power;
    const double step = power * (steps > 20 ? 5 : steps > 8 ? 2 : 1), first = ceil(r.low / step);
    for (int i = 0; (first + i) * step <= r.high; i++) {
        const double value = (first + i) * step;
        const double at = is_across ? place(r, value, LEFT, RIGHT) : place(r, value, BOTTOM, TOP);
        char label[32];
        snprintf(label, sizeof label, "%g", value);
        if (is_across)
            fprintf(svg, "<path d='M%.1f %dV%d' stroke='#ddd'/>", at, TOP, BOTTOM);
        else
            fprintf(svg, "<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, at, RIGHT);
        draw_text(svg, is_across ? at : LEFT - 6, is_across ? BOTTOM + 18 : at + 4,
                  is_across ? "middle" : "end", "black", label);
    }
}

static void draw_series(FILE *svg, const cli_series *s, int number, range x, range y)
{
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#777777"};
    const char *colour = colours[(size_t)number % (sizeof colours / sizeof *colours)];
    for (int i = 0; i < s->count; i++) {
        const double value = s->values[i], at = place(x, x_of(s, i), LEFT, RIGHT);
        if (isfinite(value))
            fprintf(
                svg,
                "<path d='M%.1f %.1fV%.1f' stroke='%s'/><circle cx='%.1f' cy='%.1f' r='2.5' fill='%s'/>\n",
                at, place(y, value - error_of(s, i), BOTTOM, TOP),
                place(y, value + error_of(s, i), BOTTOM, TOP), colour, at, place(y, value, BOTTOM, TOP),
                colour);
    }
    if (s->name)
        draw_text(svg, RIGHT + 20, TOP + 20 + 20 * number, "start", colour, s->name);
}

static void draw_figure(FILE *svg, const cli_figure *figure)
{
    range x, y;
    find_ranges(figure, &x, &y);
    draw_grid(svg, x, true);
    draw_grid(svg, y, false);
    draw_text(svg, (LEFT + RIGHT) / 2.0, PAGE_HEIGHT - 10, "middle", "black", figure->x_name);
    draw_text(svg, LEFT, TOP - 14, "start", "black", figure->y_name);
    if (figure->level != 0)
        fprintf(svg, "<path d='M%d %.1fH%d' stroke='black' stroke-dasharray='4'/>\n", LEFT,
                place(y, figure->level, BOTTOM, TOP), RIGHT);
    for (int i = 0; i < figure->count; i++)
        draw_series(svg, &figure->series[i], i, x, y);
}

void cli_save_figure(cli *c, const cli_figure *figure, const char *path)
{
    cli_svg svg;
    if (cli_svg_begin(&svg))
        draw_figure(svg.file, figure);
    cli_svg_save(c, &svg, path);
}

bool cli_check_plot(cli *c)
{
    const char *path = cli_value(c, "plot");
    if (!path)
        return true;
    bool is_good = cli_ok(c, lf_file_check_apart(c->context, path, cli_value(c, "output")));
    for (int i = 0; is_good && i < c->input_count; i++)
        is_good = cli_ok(c, lf_file_check_apart(c->context, path, c->inputs[i]));
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(c->options, i)); i++)
        for (int k = 0; is_good && row->is_input && k < lf_options_given(c->options, row->name); k++)
            is_good =
                cli_ok(c, lf_file_check_apart(c->context, path, lf_options_text(c->options, row->name, k)));
    return is_good && cli_ok(c, lf_file_check_save_text(c->context, path));
}
