/* One configuration of "spectrum". Each quark is a job "solve", and a propagator is freed after its last use.
 */
#include "qcd/jobs/sources.h"
#include "qcd/jobs/spectrum/keywords.h"
#include "qcd/jobs/spectrum/measurement.h"
#include "runtime/core/frame.h"
#include "runtime/field/field.h"

#include <latforge/links.h>
#include <math.h>

typedef struct {
    lf_job *job;
    const lf_spectrum_plan *plan;
    lf_measurement *m;
    lf_field **propagators; /* of each quark, while it is needed */
} work;

/* With open boundaries, "solve" counts time from slice 0 rather than from the source. */
static void keep_midpoint(const work *w, int quark, const double *midpoint)
{
    const int nt = w->m->dims[3], source = w->m->has_open_time ? w->plan->quarks[quark].origin[3] : 0;
    for (int i = 0; i < w->plan->entry_count; i++) {
        if (!w->plan->planned[i].has_midpoint || w->plan->planned[i].quarks[0] != quark)
            continue;
        const size_t row = (size_t)w->plan->entries[i].first_row + w->plan->entries[i].channel_count - 1;
        for (int t = 0; t < nt; t++)
            w->m->values[row * nt + t] = (lf_complex){midpoint[(source + t) % nt], 0};
    }
}

static lf_status run_solve(const work *w, int index, lf_job *solve)
{
    const bool is_rehearsal = solve->owned.context->rehearsal;
    const lf_status status = lf_job_run(solve);
    if (status && !(is_rehearsal && status == LF_ERR_CONVERGENCE))
        return status;
    if (!status)
        LF_TRY(lf_job_save(solve));
    const lf_solve_report *report = lf_job_solve_result(solve, 0)->report;
    w->m->iterations += report->iterations;
    w->m->residual = fmax(w->m->residual, report->residual);
    w->m->plaquette = solve->info.plaquette;
    w->m->has_open_time = solve->info.has_open_time;
    keep_midpoint(w, index, lf_job_solve_result(solve, 0)->midpoint);
    return lf_job_take_field(solve, LF_JOB_SOLUTIONS, &w->propagators[index]);
}

static lf_status solve_with(const work *w, int index, lf_options *options)
{
    static const char *const ways_of_reading[] = {"no-reunitarise", "ignore-checksum"};
    lf_context *context = w->job->owned.context;
    for (int i = 0; i < LF_COUNT(ways_of_reading); i++)
        if (lf_options_given(w->job->options, ways_of_reading[i]) &&
            lf_options_set(options, ways_of_reading[i], NULL))
            return LF_NO_MEMORY(&context->error);
    const int from = w->plan->quarks[index].from;
    const lf_job_params *outer = &w->job->params;
    const lf_job_params params = {.size = sizeof params,
                                  .input = outer->input,
                                  .links = w->job->fields[LF_JOB_LINKS],
                                  .progress = outer->progress,
                                  .eigen_progress = outer->eigen_progress,
                                  .progress_data = outer->progress_data,
                                  .source = from < 0 ? NULL : w->propagators[from]};
    lf_job *solve;
    LF_TRY(lf_job_create(context, options, &params, &solve));
    const lf_status status = run_solve(w, index, solve);
    lf_job_destroy(solve);
    return status;
}

static lf_status solve_quark(const work *w, int index)
{
    lf_error *error = &w->job->owned.context->error;
    lf_options *options;
    lf_status status =
        lf_options_from_keys(w->plan->quarks[index].keys, w->job->params.input, &options, error);
    if (!status)
        status = solve_with(w, index, options);
    lf_options_destroy(options);
    return status ? LF_FAIL(error, status, "quark \"%.80s\": %s", w->plan->quark_names[index], error->message)
                  : LF_OK;
}

/* Borrows the links that the quark's operator was built from. */
static lf_status borrow_links(const work *w, const lf_planned_quark *quark, lf_field **links)
{
    const lf_field *stored = w->job->fields[LF_JOB_LINKS];
    LF_TRY(lf_borrow_like(stored, LF_DOUBLE, LF_BOTH, links));
    LF_TRY(lf_options_given(w->job->options, "no-reunitarise") ? lf_field_copy(*links, stored)
                                                               : lf_links_remove_rounding(*links, stored));
    return lf_smear_operator_links(*links, quark->options);
}

/* Borrows a quark's propagator with its sink smeared. */
static lf_status borrow_smeared(const work *w, int index, const lf_options *sink, lf_field **smeared)
{
    const lf_field *plain = w->propagators[index];
    LF_TRY(lf_borrow_field(plain->lattice, &plain->params, smeared));
    LF_TRY(lf_field_copy(*smeared, plain));
    lf_frame frame = lf_enter_locally(plain->owned.context);
    lf_field *links;
    LF_STEP(borrow_links(w, &w->plan->quarks[index], &links));
    LF_STEP(lf_smear_wuppertal_links(links, sink));
    return lf_leave(&frame, lf_smear_quarks(*smeared, links, sink));
}

static lf_status contract_entry(const work *w, int index)
{
    lf_frame frame = lf_enter_locally(w->job->owned.context);
    const lf_planned_entry *planned = &w->plan->planned[index];
    const lf_spectrum_entry *entry = &w->plan->entries[index];
    const lf_planned_quark *quark = &w->plan->quarks[planned->quarks[0]];
    lf_field *a = w->propagators[planned->quarks[0]], *b = w->propagators[planned->quarks[1]], *links = NULL;
    if (planned->sink) {
        const bool are_one = a == b;
        LF_STEP(borrow_smeared(w, planned->quarks[0], planned->sink, &a));
        b = a;
        if (!are_one)
            LF_STEP(borrow_smeared(w, planned->quarks[1], planned->sink, &b));
    }
    if (lf_options_given(quark->options, "spin-taste")) {
        LF_STEP(borrow_links(w, quark, &links));
        LF_STEP(lf_links_twist(links, quark->params.theta, 1));
    }
    const int *at = quark->origin;
    /* Nothing crosses an open boundary, so no sign belongs to it. */
    const lf_hadron_params params = {sizeof params,
                                     {at[0], at[1], at[2], at[3]},
                                     entry->momenta,
                                     entry->momentum_count,
                                     quark->params.periodic_time || w->m->has_open_time,
                                     links};
    const int contracted = entry->channel_count - planned->has_midpoint;
    return lf_leave(&frame, lf_propagator_hadrons(a, b, entry->channels, contracted, &params,
                                                  w->m->values + (size_t)entry->first_row * w->m->dims[3]));
}

static int last_quark_of(const lf_planned_entry *entry)
{
    return entry->quarks[0] > entry->quarks[1] ? entry->quarks[0] : entry->quarks[1];
}

static bool is_needed_after(const lf_spectrum_plan *plan, int quark, int latest)
{
    for (int i = latest + 1; i < plan->quark_count; i++)
        if (plan->quarks[i].from == quark)
            return true;
    for (const lf_planned_entry *e = plan->planned; e < plan->planned + plan->entry_count; e++)
        if (last_quark_of(e) > latest && (e->quarks[0] == quark || e->quarks[1] == quark))
            return true;
    return false;
}

static lf_status take_quark(const work *w, int file, int index)
{
    const lf_job_params *params = &w->job->params;
    if (params->spectrum_progress)
        params->spectrum_progress(file, index, params->progress_data);
    LF_TRY(solve_quark(w, index));
    for (int i = 0; i < w->plan->entry_count; i++)
        if (last_quark_of(&w->plan->planned[i]) == index)
            LF_TRY(contract_entry(w, i));
    for (int i = 0; i <= index; i++)
        if (w->propagators[i] && !is_needed_after(w->plan, i, index)) {
            lf_field_destroy(w->propagators[i]);
            w->propagators[i] = NULL;
        }
    return LF_OK;
}

/* The mistakes that only the links show are found before the first solve too. */
static lf_status check_plan(const lf_spectrum_plan *plan, const lf_measurement *m, lf_error *error)
{
    for (int i = 0; i < plan->entry_count; i++)
        for (int k = 0; k < plan->entries[i].channel_count; k++)
            LF_TRY(lf_hadron_check_colours(&plan->planned[i].hadrons[k], m->nc, error));
    for (int i = 0; i < plan->quark_count; i++) {
        int at[4] = {0};
        lf_options_coordinates(plan->quarks[i].options, "source", 0, at);
        for (int mu = 0; mu < 4; mu++)
            if (at[mu] >= m->dims[mu])
                return LF_FAIL(error, LF_ERR_ARGUMENT,
                               "quark \"%.80s\" has its source at %d, but %c runs from 0 to %d",
                               plan->quark_names[i], at[mu], "xyzt"[mu], m -> dims[mu] - 1);
    }
    return LF_OK;
}

lf_status lf_spectrum_measure(lf_job *job, const lf_spectrum_plan *plan, int file, lf_measurement *m)
{
    lf_context *context = job->owned.context;
    LF_TRY(check_plan(plan, m, &context->error));
    const double start = lf_context_working_seconds(context);
    lf_field *propagators[LF_MOST_QUARKS] = {0};
    const work w = {job, plan, m, propagators};
    lf_status status = LF_OK;
    for (int i = 0; !status && i < plan->quark_count; i++)
        status = take_quark(&w, file, i);
    for (int i = 0; i < plan->quark_count; i++)
        lf_field_destroy(propagators[i]);
    m->seconds = lf_context_working_seconds(context) - start;
    return status;
}
