/* latforge spectrum: prints what the library's job finds. */
#include "cli/commands/commands.h"
#include "cli/commands/plot.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_PLOTTED = 8 };

typedef struct {
    const cli *c;
    const lf_spectrum_result *result;
    char place[256]; /* the file and the quark in hand */
} progress;

static void show_quark(int64_t file, int quark, void *data)
{
    progress *p = data;
    snprintf(p->place, sizeof p->place, "file %" PRId64 " of %d, quark %.80s", file + 1,
             lf_options_given(p->c->options, "files"), p->result->quarks[quark]);
    cli_status("%s", p->place);
}

static void show_iterations(int64_t iterations, double residual, void *data)
{
    cli_status("%s: iteration %" PRId64 ", residual %.2e", ((const progress *)data)->place, iterations,
               residual);
}

/* Appends `item`, which it takes over. Gives NULL if memory has run out, now or before. */
static json_t *with(json_t *list, json_t *item)
{
    if (!json_array_append_new(list, item))
        return list;
    json_decref(list);
    return NULL;
}

/* `rows` lists of `nt` complex numbers. */
static json_t *complex_rows(const lf_complex *values, int rows, int nt)
{
    json_t *all = json_array();
    for (int k = 0; k < rows; k++) {
        json_t *row = json_array();
        for (int t = 0; t < nt; t++, values++)
            row = with(row, json_pack("[oo]", cli_number(values->re), cli_number(values->im)));
        all = with(all, row);
    }
    return all;
}

static json_t *real_rows(const double *values, int rows, int nt)
{
    json_t *all = json_array();
    for (int k = 0; k < rows; k++)
        all = with(all, cli_numbers(values + (size_t)k * nt, nt));
    return all;
}

/* What a channel has for each momentum: its values on one configuration, or without one its means. */
static json_t *json_of_channel(const lf_spectrum_result *r, const lf_spectrum_configuration *one, int row,
                               int momenta)
{
    const int nt = r->dims[3];
    const size_t at = (size_t)row * nt;
    if (one)
        return complex_rows(one->values + at, momenta, nt);
    return json_pack("{so so so so so so}", "mean", complex_rows(r->mean + at, momenta, nt), "error",
                     complex_rows(r->error + at, momenta, nt), "effective_mass",
                     real_rows(r->effective_mass + at, momenta, nt), "effective_mass_error",
                     real_rows(r->effective_mass_error + at, momenta, nt), "mass",
                     cli_numbers(r->mass + row, momenta), "mass_error",
                     cli_numbers(r->mass_error + row, momenta));
}

static json_t *json_of_entries(const lf_spectrum_result *r, const lf_spectrum_configuration *one)
{
    json_t *entries = json_array();
    for (const lf_spectrum_entry *e = r->entries; e < r->entries + r->entry_count; e++) {
        json_t *channels = json_object();
        int failed = 0;
        for (int k = 0; k < e->channel_count; k++)
            failed |= json_object_set_new(
                channels, e->channels[k],
                json_of_channel(r, one, e->first_row + k * e->momentum_count, e->momentum_count));
        json_decref(failed ? channels : NULL);
        entries = with(entries, failed ? NULL : channels);
    }
    return entries;
}

static void report_configurations(cli *c, const lf_spectrum_result *r)
{
    int skipped = 0;
    double seconds = 0;
    cli_put(c, "configurations", json_array());
    for (int i = 0; i < r->configuration_count; i++) {
        const lf_spectrum_configuration *one = &r->configurations[i];
        char crc[16];
        snprintf(crc, sizeof crc, "%08" PRIx32, one->crc32);
        cli_say(c, "%s: plaquette %.10f, %" PRId64 " iterations, true residual %.2e%s\n", one->file,
                one->plaquette, one->iterations, one->residual, one->was_stored ? " (done before)" : "");
        if (c->as_json)
            cli_append(c, "configurations",
                       json_pack("{so ss sb so sI so so so}", "file", cli_text(one->file), "crc32", crc,
                                 "skipped", one->was_stored, "plaquette", cli_number(one->plaquette),
                                 "iterations", (json_int_t)one->iterations, "residual",
                                 cli_number(one->residual), "seconds", cli_number(one->seconds),
                                 "correlators", json_of_entries(r, one)));
        skipped += one->was_stored;
        seconds += one->was_stored ? 0 : one->seconds;
    }
    cli_put(c, "skipped", json_integer(skipped));
    cli_put(c, "seconds", cli_number(seconds));
}

typedef struct {
    char text[256];
} row_name;

/* Of the row that is number `k` of its entry. */
static row_name name_of(const lf_spectrum_entry *e, int k)
{
    row_name name;
    const int *n = e->momenta + 3 * (k % e->momentum_count);
    snprintf(name.text, sizeof name.text, "%s (%.40s, %.40s) at momentum %d,%d,%d",
             e->channels[k / e->momentum_count], e->quark, e->antiquark, n[0], n[1], n[2]);
    return name;
}

static void print_mass(const cli *c, double mass, double error)
{
    if (isnan(mass))
        cli_say(c, "-\n");
    else if (isnan(error))
        cli_say(c, "%.5f\n", mass);
    else
        cli_say(c, "%.5f +- %.5f\n", mass, error);
}

static void print_row(const cli *c, const lf_spectrum_result *r, const lf_spectrum_entry *e, int k)
{
    const int nt = r->dims[3];
    const bool is_midpoint = strcmp(e->channels[k / e->momentum_count], "midpoint") == 0;
    cli_say(c, "\n%s\n%4s  %17s  %9s  %17s  %s\n", name_of(e, k).text, "t", "real part", "error",
            "imaginary part", is_midpoint ? "residual mass" : "effective mass");
    for (int t = 0; t < nt; t++) {
        const size_t at = (size_t)(e->first_row + k) * nt + t;
        char error[32] = "-";
        if (!isnan(r->error[at].re))
            snprintf(error, sizeof error, "%.2e", r->error[at].re);
        cli_say(c, "%4d  %17.10e  %9s  %17.10e  ", t, r->mean[at].re, error, r->mean[at].im);
        print_mass(c, r->effective_mass[at], r->effective_mass_error[at]);
    }
}

/* The first half of time, at each entry's first momentum. */
static void plot(cli *c, const lf_spectrum_result *r)
{
    cli_series series[MOST_PLOTTED];
    row_name names[MOST_PLOTTED];
    int count = 0, left_out = 0;
    for (const lf_spectrum_entry *e = r->entries; e < r->entries + r->entry_count; e++)
        for (int k = 0; k < e->channel_count * e->momentum_count; k += e->momentum_count) {
            const size_t at = (size_t)(e->first_row + k) * r->dims[3];
            left_out += count == MOST_PLOTTED;
            if (count == MOST_PLOTTED)
                continue;
            names[count] = name_of(e, k);
            series[count] = (cli_series){names[count].text, r->dims[3] / 2, NULL, r->effective_mass + at,
                                         r->effective_mass_error + at};
            count++;
        }
    const cli_figure figure = {"t", "effective mass", series, count, 0};
    cli_show_figure(c, &figure);
    if (cli_has(c, "plot"))
        cli_save_figure(c, &figure, cli_value(c, "plot"));
    if (left_out)
        cli_say(c, "The plot leaves out the last %d channels\n", left_out);
}

static void report(cli *c, const lf_job *job, bool has_succeeded)
{
    (void)has_succeeded;
    const lf_spectrum_result *r = lf_job_spectrum_result(job);
    cli_report_device(c);
    cli_put(c, "job", json_loads(r->parameters, 0, NULL));
    report_configurations(c, r);
    if (!r->configuration_count)
        return;
    cli_put(c, "dims", cli_dims(r->dims));
    if (c->as_json)
        cli_put(c, "correlators", json_of_entries(r, NULL));
    const lf_spectrum_entry *end = r->entries + r->entry_count;
    for (const lf_spectrum_entry *e = r->entries; e < end; e++)
        for (int k = 0; k < e->channel_count * e->momentum_count; k++)
            print_row(c, r, e, k);
    plot(c, r);
    if (!cli_has(c, "fit"))
        return;
    cli_say(c, "\nMasses from t = %s, on %d files\n", cli_value(c, "fit"), r->configuration_count);
    for (const lf_spectrum_entry *e = r->entries; e < end; e++)
        for (int k = 0; k < e->channel_count * e->momentum_count; k++) {
            cli_say(c, "%-52s ", name_of(e, k).text);
            print_mass(c, r->mass[e->first_row + k], r->mass_error[e->first_row + k]);
        }
}

static void run(cli *c)
{
    progress p = {c, NULL, ""};
    const lf_job_params params = {.progress = show_iterations,
                                  .eigen_progress = cli_show_eigen_progress,
                                  .spectrum_progress = show_quark,
                                  .progress_data = &p};
    lf_job *job;
    if (!cli_open(c, c->backend) || !cli_create_job(c, params, &job) || !cli_check_plot(c))
        return;
    p.result = lf_job_spectrum_result(job);
    cli_run_job(c, job, report);
}

static const lf_option options[] = {
    {"plot", LF_OPTION_PATH, "FILE.svg", .help = "draw the effective masses there too"},
    {0},
};

const cli_command cli_spectrum = {"spectrum",
                                  "JOB.json FILE...",
                                  "Measure hadron correlators on an ensemble, with their means and masses",
                                  run,
                                  NO_INPUT,
                                  .least_operands = 1,
                                  .options = options};
