#include "cli/setup.h"

#include "cli/ranks.h"
#include "cli/report.h"
#include "cli/signals.h"

#include <stdlib.h>
#include <string.h>

static void show_compiling(int done, int total, void *unused)
{
    (void)unused;
    if (done < total)
        cli_status("compiling kernels, which later runs will find in the cache: %d of %d done", done, total);
    else
        cli_clear_status();
}

bool cli_open(cli *c, lf_backend backend)
{
    if (!cli_ranks_agree(c))
        return false;
    const lf_context_params params = {.size = sizeof params,
                                      .backend = backend,
                                      .alone = c->is_alone,
                                      .division = c->division,
                                      .log = cli_log,
                                      .log_level = c->log_level,
                                      .source_dir = cli_value(c, "keep-source"),
                                      .stop = cli_is_stop_wanted,
                                      .compile_progress = show_compiling};
    const lf_status status = lf_context_create(&params, &c->context);
    cli_catch_signals(c->context);
    return cli_ok(c, status) &&
           (!cli_has(c, "profile") || cli_ok(c, lf_profile_create(c->context, &c->profile)));
}

void cli_close(cli *c)
{
    cli_catch_signals(NULL);
    lf_context_destroy(c->context);
    c->context = NULL;
    c->profile = NULL;
}

void cli_report_device(cli *c)
{
    const lf_context_info *info = lf_context_describe(c->context);
    cli_put(c, "backend", json_string(info->backend_name));
    cli_put(c, "device", cli_text(info->device_name));
}

void cli_report_part(cli *c, const lf_lattice *lattice)
{
    const lf_part *part = lf_lattice_part(lattice);
    const int ranks = lf_context_describe(c->context)->ranks, *g = part->grid, *e = part->extent;
    cli_put(c, "ranks", json_integer(ranks));
    cli_put(c, "grid", cli_dims(g));
    if (ranks > 1)
        cli_say(c, "%d ranks on the grid %d,%d,%d,%d, with %dx%dx%dx%d sites each\n", ranks, g[0], g[1], g[2],
                g[3], e[0], e[1], e[2], e[3]);
}

bool cli_total(cli *c, int64_t own, int64_t *total)
{
    const int ranks = lf_context_describe(c->context)->ranks;
    int64_t *all = calloc((size_t)ranks, sizeof *all);
    const lf_status status = lf_context_gather(c->context, &own, all, sizeof own);
    /* A job that has fallen short still has a total, so only this call's status counts. */
    const bool good = !status || cli_ok(c, status);
    *total = 0;
    for (int i = 0; good && all && i < ranks; i++)
        *total += all[i];
    free(all);
    return good;
}

bool cli_load_specs(cli *c, lf_variants **variants)
{
    bool good = cli_ok(c, lf_variants_create(c->context, variants));
    for (int i = 0; good && i < c->input_count; i++)
        good = cli_ok(c, lf_variants_add_file(*variants, c->inputs[i]));
    int dims[4];
    const bool has_dims = cli_has(c, "dims") && lf_options_coordinates(c->options, "dims", 0, dims);
    for (size_t i = 0; good && has_dims && i < lf_variants_count(*variants); i++) {
        const lf_variant *v = lf_variants_get(*variants, i);
        if (v->dims[0] && memcmp(v->dims, dims, sizeof v->dims) != 0)
            fprintf(stderr, "latforge: warning: %s keeps the extents of its spec, not those of --dims\n",
                    v->name);
    }
    return good;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double cli_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}
