#include "qcd/jobs/hmc/history.h"

#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <latforge/statistics.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each bin should outlast the autocorrelation. */
enum { BINS = 20 };

/* The columns of the samples. The condensates follow. */
enum { ACCEPTED, PLAQUETTE, BOLTZMANN_FACTOR, COLUMNS };

static lf_status grow(lf_context *context, lf_hmc_history *h)
{
    const int room = h->room < INT32_MAX / 2 ? 2 * h->room + 16 : INT32_MAX;
    lf_hmc_entry *entries = realloc(h->entries, (size_t)room * sizeof *entries);
    if (!entries)
        return LF_NO_MEMORY(&context->error);
    memset(entries + h->room, 0, (size_t)(room - h->room) * sizeof *entries);
    h->result.trajectories = h->entries = entries;
    h->room = room;
    return LF_OK;
}

lf_status lf_hmc_history_next(lf_context *context, lf_hmc_history *h, lf_hmc_entry **entry,
                              lf_force_size **forces, double **condensates)
{
    if (h->result.count == h->room)
        LF_TRY(grow(context, h));
    *entry = &h->entries[h->result.count];
    (*entry)->forces = *forces = calloc((size_t)h->result.term_count, sizeof **forces);
    (*entry)->condensates = *condensates =
        calloc((size_t)h->result.condensate_count + 1, sizeof **condensates);
    return *forces && *condensates ? LF_OK : LF_NO_MEMORY(&context->error);
}

static lf_status estimate(lf_context *context, const lf_hmc_result *r, int width, double *means,
                          double *errors)
{
    double *samples;
    LF_TRY(LF_BORROW(context, samples, (size_t)r->measured * (size_t)width));
    for (int i = 0; i < r->measured; i++) {
        const lf_hmc_entry *entry = &r->trajectories[r->count - r->measured + i];
        double *sample = samples + (size_t)i * (size_t)width;
        sample[ACCEPTED] = entry->accepted;
        sample[PLAQUETTE] = entry->plaquette;
        sample[BOLTZMANN_FACTOR] = exp(-entry->delta_h);
        memcpy(sample + COLUMNS, entry->condensates, (size_t)r->condensate_count * sizeof *sample);
    }
    const lf_jackknife_params params = {.size = sizeof params,
                                        .samples = r->measured,
                                        .width = width,
                                        .bin = r->measured > BINS ? r->measured / BINS : 1};
    return lf_jackknife(context, samples, &params, means, errors);
}

lf_status lf_hmc_history_average(lf_context *context, lf_hmc_history *h, int64_t thermalising)
{
    lf_frame frame = lf_enter_locally(context);
    lf_hmc_result *r = &h->result;
    const int width = COLUMNS + r->condensate_count;
    double *means, *errors;
    LF_STEP(LF_BORROW(context, means, width));
    LF_STEP(LF_BORROW(context, errors, width));
    for (int i = 0; i < width; i++)
        means[i] = errors[i] = NAN;
    r->measured = 0;
    for (int i = 0; i < r->count; i++)
        r->measured += r->trajectories[i].number > thermalising;
    if (r->measured)
        LF_STEP(estimate(context, r, width, means, errors));
    r->condensates = h->condensates;
    r->acceptance = (lf_estimate){means[ACCEPTED], errors[ACCEPTED]};
    r->plaquette = (lf_estimate){means[PLAQUETTE], errors[PLAQUETTE]};
    r->exp_minus_delta_h = (lf_estimate){means[BOLTZMANN_FACTOR], errors[BOLTZMANN_FACTOR]};
    for (int i = 0; i < r->condensate_count; i++)
        h->condensates[i] = (lf_estimate){means[COLUMNS + i], errors[COLUMNS + i]};
    return lf_leave(&frame, LF_OK);
}

void lf_hmc_history_free(lf_hmc_history *h)
{
    for (int i = 0; i < h->room; i++) {
        free((void *)h->entries[i].forces);
        free((void *)h->entries[i].condensates);
    }
    free(h->entries);
}
