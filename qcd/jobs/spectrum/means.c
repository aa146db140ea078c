#include "qcd/jobs/spectrum/means.h"

#include "qcd/measure/effective_mass.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <latforge/statistics.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How one row gives masses. */
typedef struct {
    int nt;
    int step;       /* 2 steps over the alternating partner of a staggered channel */
    bool is_cosh;   /* one state goes both ways round time */
    bool is_folded; /* C(t) and C(T - t) are equal on average */
    int turn;       /* from this t on, the correlator rises towards the source */
    /* For the midpoint correlator, whose mass is its ratio to the pion in that row. Otherwise -1. */
    int pion_row;
    const int *fit;
    const double *errors; /* of the effective masses, which weigh them in the fit */
} analysis;

static analysis analysis_of(const lf_hadron *h, int nt, int source_time, int pion_row, lf_averaging how)
{
    const bool is_diagonal = (h->kind == LF_MESON && h->numbers[0] == h->numbers[1]) ||
                             h->kind == LF_LOCAL_MESON || h->kind == LF_MIDPOINT;
    return (analysis){.nt = nt,
                      .step = h->kind == LF_MESON || h->kind == LF_NUCLEON ? 1 : 2,
                      .is_cosh = !how.has_open_time && (is_diagonal || h->kind == LF_SPIN_TASTE),
                      .is_folded = !how.has_open_time && is_diagonal,
                      .turn = how.has_open_time ? nt - source_time : nt / 2,
                      .pion_row = h->kind == LF_MIDPOINT ? pion_row : -1,
                      .fit = how.fit};
}

static double real_part(const analysis *a, const double *correlator, int t)
{
    const double ahead = correlator[2 * (t % a->nt)];
    return a->is_folded ? (ahead + correlator[2 * ((2 * a->nt - t) % a->nt)]) / 2 : ahead;
}

static double effective_mass(const analysis *a, const double *correlator, int t)
{
    if (a->pion_row >= 0)
        return real_part(a, correlator, t) / real_part(a, correlator + 1, t);
    if (t + a->step > a->nt)
        return NAN;
    const double ratio = real_part(a, correlator, t) / real_part(a, correlator, t + a->step);
    return a->is_cosh ? lf_cosh_mass(ratio, t, a->step, a->nt)
                      : lf_log_mass(ratio, t < a->turn ? a->step : -a->step);
}

static void derive_effective_masses(const double *correlator, double *masses, void *data)
{
    const analysis *a = data;
    for (int t = 0; t < a->nt; t++)
        masses[t] = effective_mass(a, correlator, t);
}

/* The mean of the effective masses, weighted by their inverse variances if all have one. */
static void derive_mass(const double *correlator, double *mass, void *data)
{
    const analysis *a = data;
    bool has_errors = true;
    for (int t = a->fit[0]; t <= a->fit[1]; t++)
        has_errors &= a->errors[t] > 0;
    double sum = 0, weights = 0;
    for (int t = a->fit[0]; t <= a->fit[1]; t++) {
        const double weight = has_errors ? 1 / (a->errors[t] * a->errors[t]) : 1;
        sum += weight * effective_mass(a, correlator, t);
        weights += weight;
    }
    *mass = sum / weights;
}

/* Where all rows have their results. The first of each pair has the values, and the second their errors. */
typedef struct {
    double *means[2], *effective[2], *masses[2];
} estimates;

static lf_status average_row(lf_context *context, const lf_averaging *how, size_t row, analysis a,
                             const estimates *e)
{
    lf_frame frame = lf_enter_locally(context);
    const size_t nt = (size_t)a.nt, at = row * nt;
    lf_jackknife_params params = {sizeof params, how->sample_count, 2 * a.nt, how->bin, .data = &a};
    double *samples;
    LF_STEP(LF_BORROW(context, samples, 2 * nt * (size_t)params.samples));
    for (int i = 0; i < params.samples; i++)
        memcpy(samples + 2 * nt * i, how->samples[i] + at, nt * sizeof(lf_complex));
    LF_STEP(lf_jackknife(context, samples, &params, e->means[0] + 2 * at, e->means[1] + 2 * at));
    /* The midpoint correlator is real, so its imaginary parts can carry the pion through the jackknife. */
    for (size_t i = 0; a.pion_row >= 0 && i < nt * (size_t)params.samples; i++)
        samples[2 * i + 1] = how->samples[i / nt][(size_t)a.pion_row * nt + i % nt].re;
    params.derive = derive_effective_masses;
    params.derived = a.nt;
    LF_STEP(lf_jackknife(context, samples, &params, e->effective[0] + at, e->effective[1] + at));
    e->masses[0][row] = e->masses[1][row] = NAN;
    a.errors = e->effective[1] + at;
    params.derive = derive_mass;
    params.derived = 1;
    return lf_leave(&frame,
                    a.fit ? lf_jackknife(context, samples, &params, e->masses[0] + row, e->masses[1] + row)
                          : LF_OK);
}

lf_status lf_spectrum_average(lf_context *context, const lf_spectrum_plan *plan, lf_averaging how,
                              lf_spectrum_result *result, double **storage)
{
    const int nt = result->dims[3];
    const size_t rows = (size_t)plan->row_count, points = rows * (size_t)nt;
    double *all = *storage = calloc(6 * points + 2 * rows, sizeof *all);
    if (!all)
        return LF_NO_MEMORY(&context->error);
    const estimates e = {{all, all + 2 * points},
                         {all + 4 * points, all + 5 * points},
                         {all + 6 * points, all + 6 * points + rows}};
    size_t row = 0;
    for (int i = 0; i < plan->entry_count; i++) {
        const lf_spectrum_entry *entry = &plan->entries[i];
        const int source_time = plan->quarks[plan->planned[i].quarks[0]].origin[3];
        for (int k = 0; k < entry->channel_count * entry->momentum_count; k++) {
            const lf_hadron *hadron = &plan->planned[i].hadrons[k / entry->momentum_count];
            const analysis a =
                analysis_of(hadron, nt, source_time, entry->first_row + plan->planned[i].pion, how);
            LF_TRY(average_row(context, &how, row++, a, &e));
        }
    }
    result->mean = (const lf_complex *)e.means[0];
    result->error = (const lf_complex *)e.means[1];
    result->effective_mass = e.effective[0];
    result->effective_mass_error = e.effective[1];
    result->mass = e.masses[0];
    result->mass_error = e.masses[1];
    return LF_OK;
}
