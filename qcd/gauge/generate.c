/* A chain of heatbath sweeps, and the mean of its plaquettes. */
#include "qcd/gauge/generate.h"

#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/stop.h"
#include "runtime/field/field.h"

#include <latforge/links.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* Bins of the measured sweeps, which should each outlast the plaquette's autocorrelation. */
enum { MOST_BINS = 20, LEAST_BIN = 4 };
enum { MOST_THERMALISING = 200, RANDOMISING_PASSES = 10 };

typedef struct {
    lf_field *links;
    lf_generate_params params;
    lf_generate_report report;
    double bin_sums[MOST_BINS], bin_sizes[MOST_BINS];
} chain;

void lf_generate_params_init(lf_generate_params *params)
{
    const lf_generate_params defaults = {.seed = 1, .sweeps = 100, .thermalise = -1, .overrelax = 4};
    if (params && params->size >= sizeof params->size && params->size <= sizeof defaults)
        lf_params_export(params, &defaults);
}

int lf_usual_thermalising(int sweeps)
{
    return sweeps / 2 < MOST_THERMALISING ? sweeps / 2 : MOST_THERMALISING;
}

static lf_status complete_params(lf_context *context, lf_generate_params *p)
{
    if (!(p->beta >= 0 && p->beta <= 1e6))
        return LF_REFUSE(context, "beta is %g; allowed: 0 to 1e6", p->beta);
    if (p->sweeps < 0 || p->overrelax < 0)
        return LF_REFUSE(context, "sweeps is %d and overrelax %d; neither can be negative", p->sweeps,
                         p->overrelax);
    if (p->thermalise > p->sweeps)
        return LF_REFUSE(context, "thermalise is %d, more than the %d sweeps, which include them",
                         p->thermalise, p->sweeps);
    if ((unsigned)p->start > LF_START_GIVEN)
        return LF_REFUSE(context, "start is %d, which is no lf_start", p->start);
    if (p->first_sweep < 0 || p->first_sweep > LF_SWEEP_NUMBERS - p->sweeps)
        return LF_REFUSE(context, "first_sweep is %lld; the sweeps' numbers must be from 0 to below 2^40",
                         (long long)p->first_sweep);
    if (p->thermalise < 0)
        p->thermalise = lf_usual_thermalising(p->sweeps);
    const double choices[] = {p->beta,           p->sweeps,
                              p->thermalise,     p->overrelax,
                              p->start,          (double)p->first_sweep,
                              (uint32_t)p->seed, (uint32_t)(p->seed >> 32)};
    return lf_ranks_agree(&context->ranks,
                          lf_agreement_on("the parameters of the chain", choices, sizeof choices), NULL);
}

/* At beta 0 each pass takes the links nearer to Haar's measure. Passes are numbered beyond any sweep. */
static lf_status start(chain *c)
{
    if (c->params.start != LF_START_GIVEN)
        LF_TRY(lf_links_unit(c->links));
    for (int64_t pass = 0; c->params.start == LF_START_HOT && pass < RANDOMISING_PASSES; pass++) {
        LF_TRY(lf_context_check_stop(c->links->owned.context));
        LF_TRY(lf_links_heatbath(c->links, 0, c->params.seed, (int64_t)INT_MAX + 1 + pass));
    }
    return lf_links_plaquette(c->links, &c->report.plaquette, NULL, NULL);
}

static int bins_for(int measured)
{
    if (measured < 2 * LEAST_BIN)
        return measured < 2 ? measured : 2;
    return measured < MOST_BINS * LEAST_BIN ? measured / LEAST_BIN : MOST_BINS;
}

static lf_status sweep(chain *c)
{
    const lf_generate_params *p = &c->params;
    LF_TRY(lf_context_check_stop(c->links->owned.context));
    for (int i = 0; i < p->overrelax; i++)
        LF_TRY(lf_links_overrelax(c->links));
    LF_TRY(lf_links_heatbath(c->links, p->beta, p->seed, p->first_sweep + c->report.sweeps));
    LF_TRY(lf_links_plaquette(c->links, &c->report.plaquette, NULL, NULL));
    if (c->report.sweeps++ < p->thermalise)
        return LF_OK;
    const int planned = p->sweeps - p->thermalise;
    const int64_t bin = (int64_t)c->report.measured_sweeps++ * bins_for(planned) / planned;
    c->bin_sums[bin] += c->report.plaquette;
    c->bin_sizes[bin]++;
    return LF_OK;
}

static void average(chain *c)
{
    const int measured = c->report.measured_sweeps;
    double total = 0, spread = 0;
    int bins = 0;
    for (; bins < MOST_BINS && c->bin_sizes[bins] > 0; bins++)
        total += c->bin_sums[bins];
    const double mean = measured ? total / measured : NAN;
    for (int i = 0; i < bins; i++)
        spread += c->bin_sizes[i] * pow(c->bin_sums[i] / c->bin_sizes[i] - mean, 2);
    c->report.plaquette_mean = mean;
    c->report.plaquette_error = bins > 1 ? sqrt(spread / measured / (bins - 1)) : NAN;
}

static lf_status mark_as_generated(lf_field *links)
{
    lf_origin *origin = lf_origin_share(calloc(1, sizeof *origin));
    if (!origin)
        return LF_NO_MEMORY(&links->owned.context->error);
    origin->is_generated = true;
    lf_field_set_origin(links, origin);
    lf_origin_release(origin);
    return LF_OK;
}

lf_status lf_run_chain(lf_field *links, const lf_generate_params *params, lf_generate_report *report,
                       lf_after_sweep *after_sweep, void *data)
{
    lf_context *context = links->owned.context;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(LF_NOT_NULL(context, params));
    chain c = {.links = links};
    lf_generate_params *p = &c.params;
    LF_STEP(lf_params_import(context, p, sizeof *p, params, "lf_generate_params"));
    LF_STEP(lf_params_start_report(context, &c.report, sizeof c.report, report, "lf_generate_report"));
    LF_STEP(complete_params(context, p));
    LF_STEP(start(&c));
    while (c.report.sweeps < p->sweeps) {
        const double started = lf_context_working_seconds(context);
        LF_STEP(sweep(&c));
        c.report.seconds += lf_context_working_seconds(context) - started;
        if (after_sweep)
            LF_STEP(after_sweep(c.report.sweeps, data));
        if (!p->progress)
            continue;
        p->progress(c.report.sweeps, c.report.plaquette, p->progress_data);
        LF_STEP(lf_context_check_stop_now(context));
    }
    average(&c);
    lf_params_export(report, &c.report);
    return lf_leave(&frame, mark_as_generated(links));
}

lf_status lf_links_generate(lf_field *links, const lf_generate_params *params, lf_generate_report *report)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    return lf_leave(&frame, lf_run_chain(links, params, report, NULL, NULL));
}
