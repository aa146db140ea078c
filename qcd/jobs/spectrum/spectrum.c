/* The job "spectrum": measure each gauge file that the output lacks, store it there, and average all. */
#include "qcd/io/output.h"
#include "qcd/jobs/gauge_files.h"
#include "qcd/jobs/spectrum/archive.h"
#include "qcd/jobs/spectrum/files.h"
#include "qcd/jobs/spectrum/means.h"
#include "runtime/backend/clock.h"
#include "runtime/compile/rehearsal.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lf_job job;
    lf_spectrum_plan plan;
    const char *output;
    int file_count, fit[2];
    /* Those that the output had, and then the new ones. It now has the first `saved`. */
    lf_measurements known;
    int stored, saved;
    double next_save;            /* by lf_seconds_now() */
    const lf_measurement *first; /* of the result's, which all others must be like */
    lf_spectrum_configuration *configurations;
    const lf_complex **samples; /* the values of those, without repeats */
    int sample_count;
    double *means;
    lf_spectrum_result result;
} spectrum_job;

static const lf_option options[] = {
    {"job", LF_OPTION_PATH, "JOB.json", "the quarks and correlators: a file, or the JSON itself",
     .is_required = true, .is_operand = true, .is_input = true},
    {"files", LF_OPTION_PATH, "FILE...", "the gauge files; without any, all that the output holds",
     .repeats = true, .is_operand = true, .is_input = true},
    {"output", LF_OPTION_PATH, "OUT.h5", "keep the correlators in this HDF5 file, and skip files that it has",
     .is_incidental = true, .letter = 'o'},
    {"fit", LF_OPTION_INTEGERS, "FIRST,LAST", "also give each mass, from the effective ones at these t",
     .most = INT_MAX, .is_incidental = true},
    {"bin", LF_OPTION_INTEGER, "N", "the jackknife leaves out this many successive files at a time", "1",
     .least = 1, .most = INT_MAX, .is_incidental = true},
    {0},
};

static lf_status share_measurement(spectrum_job *s, int index, lf_text *bytes)
{
    lf_context *context = s->job.owned.context;
    lf_measurement *m = context->info.rank ? NULL : s->known.items[index];
    if (m)
        lf_text_append(bytes, m, lf_measurement_bytes(&s->plan, m->dims[3]));
    LF_TRY(lf_text_check(bytes, &context->error));
    LF_TRY(lf_ranks_broadcast(&context->ranks, bytes, 0));
    if (m)
        return LF_OK;
    LF_TRY(lf_measurements_add(&s->known, &s->plan, ((const lf_measurement *)bytes->data)->dims[3], &m,
                               &context->error));
    memcpy(m, bytes->data, bytes->length);
    return LF_OK;
}

/* Only the first rank opens the output, and it tells the others what that holds. */
static lf_status read_output(spectrum_job *s)
{
    lf_context *context = s->job.owned.context;
    LF_TRY(lf_output_agree(context, s->output, NULL, 0));
    if (!context->info.rank) {
        if (s->file_count)
            LF_TRY(lf_file_prefix_error(context, s->output,
                                        lf_file_create_alone(context, s->output, NULL, NULL)));
        LF_TRY(lf_file_prefix_error(context, s->output,
                                    lf_archive_read(context, s->output, &s->plan, &s->known)));
    }
    uint64_t count = (uint64_t)s->known.count;
    LF_TRY(lf_ranks_agree(&context->ranks, (lf_agreement){"the output", 0}, &count));
    s->stored = s->saved = (int)count;
    lf_status status = LF_OK;
    for (int i = 0; !status && context->info.ranks > 1 && i < s->stored; i++) {
        lf_text bytes = {0};
        status = share_measurement(s, i, &bytes);
        lf_text_free(&bytes);
    }
    return status;
}

static lf_status read_options(spectrum_job *s)
{
    lf_job *job = &s->job;
    lf_context *context = job->owned.context;
    const lf_value *fit = lf_options_value(job->options, "fit", 0);
    if (job->params.links || job->params.input)
        return LF_REFUSE(context, "spectrum takes its links from the option \"files\"");
    if (fit && (fit->count != 2 || fit->numbers[0] > fit->numbers[1]))
        return LF_REFUSE(context, "%s is %s; expected the first and the last t, such as 6,10",
                         lf_options_label(job->options, "fit"), lf_text_string(&fit->text));
    for (int i = 0; fit && i < 2; i++)
        s->fit[i] = (int)fit->numbers[i];
    s->output = lf_options_text(job->options, "output", 0);
    s->file_count = lf_options_given(job->options, "files");
    lf_ranks_note(&context->ranks, LF_NUMBERS(s->file_count, !s->output, s->fit[0], s->fit[1]));
    return LF_OK;
}

static lf_status prepare(lf_job *job)
{
    spectrum_job *s = (spectrum_job *)job;
    lf_context *context = job->owned.context;
    const lf_spectrum_plan *plan = &s->plan;
    LF_TRY(read_options(s));
    LF_TRY(lf_spectrum_load_plan(job, &s->plan));
    if (context->rehearsal)
        return LF_OK;
    LF_TRY(lf_spectrum_check_files(job, plan));
    if (s->output)
        LF_TRY(read_output(s));
    if (!s->file_count && !s->stored)
        return LF_REFUSE(context, "spectrum needs gauge files, or an output that holds some results");
    const size_t count = (size_t)(s->file_count ? s->file_count : s->stored);
    s->configurations = calloc(count, sizeof *s->configurations);
    s->samples = calloc(count, sizeof(const lf_complex *));
    s->result = (lf_spectrum_result){.parameters = lf_text_string(&plan->record),
                                     .quark_count = plan->quark_count,
                                     .entry_count = plan->entry_count,
                                     .row_count = plan->row_count,
                                     .quarks = plan->quark_names,
                                     .entries = plan->entries,
                                     .configurations = s->configurations};
    return s->configurations && s->samples ? LF_OK : LF_NO_MEMORY(&context->error);
}

/* Local, so that it also serves after a failure. */
static lf_status save_new(spectrum_job *s)
{
    lf_context *context = s->job.owned.context;
    if (!s->output || context->info.rank || s->saved == s->known.count)
        return LF_OK;
    const double start = lf_seconds_now();
    LF_TRY(lf_file_prefix_error(
        context, s->output,
        lf_archive_add(context, s->output, &s->plan, s->known.items + s->saved, s->known.count - s->saved)));
    s->saved = s->known.count;
    /* The whole file is written each time. Once that is slow, it gets about a tenth of the time. */
    const double end = lf_seconds_now();
    s->next_save = end + 10 * (end - start - 0.2);
    return LF_OK;
}

/* Files of one ensemble have one lattice. */
static lf_status check_like_others(const spectrum_job *s, const lf_measurement *m)
{
    lf_context *context = s->job.owned.context;
    const lf_measurement *first = s->first ? s->first : s->known.items[0];
    const int *d = m->dims, *e = first->dims;
    if (memcmp(d, e, sizeof m->dims) != 0 || m->nc != first->nc)
        return LF_FAIL(&context->error, LF_ERR_INPUT,
                       "it is %dx%dx%dx%d with Nc %d, but %.1000s is %dx%dx%dx%d with Nc %d", d[0], d[1],
                       d[2], d[3], m->nc, first->file, e[0], e[1], e[2], e[3], first->nc);
    if (s->fit[1] >= d[3])
        return LF_REFUSE(context, "%s ends at %d, but t runs from 0 to %d",
                         lf_options_label(s->job.options, "fit"), s->fit[1], d[3] - 1);
    return LF_OK;
}

/* Measures the links that the job has loaded, as the last of `known`. A failure leaves no trace there. */
static lf_status measure(spectrum_job *s, int index, const lf_file_digest *digest, lf_measurement **m)
{
    lf_job *job = &s->job;
    const int *dims = lf_lattice_dims(job->info.lattice);
    LF_TRY(lf_measurements_add(&s->known, &s->plan, dims[3], m, &job->owned.context->error));
    snprintf((*m)->file, sizeof(*m)->file, "%s", job->params.input ? job->params.input : "");
    memcpy((*m)->dims, dims, sizeof(*m)->dims);
    (*m)->digest = *digest;
    (*m)->nc = job->info.nc;
    lf_status status = check_like_others(s, *m);
    if (!status)
        status = lf_spectrum_measure(job, &s->plan, index, *m);
    if (status)
        lf_measurements_cut(&s->known, s->known.count - 1);
    lf_field_destroy(job->fields[LF_JOB_LINKS]);
    job->fields[LF_JOB_LINKS] = NULL;
    return status;
}

static lf_status add_to_result(spectrum_job *s, const char *file, const lf_measurement *m, bool was_stored)
{
    lf_context *context = s->job.owned.context;
    LF_TRY(lf_file_prefix_error(context, file, check_like_others(s, m)));
    int earlier = 0;
    while (earlier < s->result.configuration_count && s->configurations[earlier].values != m->values)
        earlier++;
    if (earlier < s->result.configuration_count)
        lf_job_warn_of_repeat(&s->job, file, s->configurations[earlier].file);
    else
        s->samples[s->sample_count++] = m->values;
    s->first = s->first ? s->first : m;
    s->configurations[s->result.configuration_count++] = (lf_spectrum_configuration){
        file, m->digest.crc32, was_stored, m->plaquette, m->iterations, m->residual, m->seconds, m->values};
    return LF_OK;
}

/* Results for the old bytes would otherwise stay in the output, and pass for a configuration of their own. */
static lf_status check_unchanged(const spectrum_job *s, const char *path)
{
    for (int i = 0; i < s->stored; i++)
        if (strcmp(s->known.items[i]->file, path) == 0)
            return LF_FAIL(
                &s->job.owned.context->error, LF_ERR_INPUT,
                "%s: %s has results for a file of this name with other bytes; choose another output", path,
                s->output);
    return LF_OK;
}

static lf_status take_file(spectrum_job *s, int index)
{
    lf_job *job = &s->job;
    lf_context *context = job->owned.context;
    const char *path = job->params.input = lf_options_text(job->options, "files", index);
    lf_file_digest digest;
    LF_TRY(lf_file_take_digest(context, path, &digest));
    lf_measurement *m = lf_measurements_find(&s->known, &digest);
    if (m)
        return add_to_result(s, path, m,
                             lf_measurements_find(&(lf_measurements){s->known.items, s->stored}, &digest));
    LF_TRY(check_unchanged(s, path));
    LF_TRY(lf_job_load_links(job));
    LF_TRY(lf_file_prefix_error(context, path, measure(s, index, &digest, &m)));
    LF_TRY(add_to_result(s, path, m, false));
    return lf_seconds_now() < s->next_save ? LF_OK : save_new(s);
}

/* All files launch the same kernels. */
static lf_status rehearse(spectrum_job *s)
{
    lf_job *job = &s->job;
    lf_measurement *m;
    job->params.input =
        job->owned.context->rehearsal->dims[0] ? NULL : lf_options_text(job->options, "files", 0);
    LF_TRY(lf_job_load_links(job));
    return measure(s, 0, &(lf_file_digest){0}, &m);
}

static lf_status average(spectrum_job *s)
{
    const lf_averaging how = {(int)lf_options_integer(s->job.options, "bin"),
                              lf_options_given(s->job.options, "fit") ? s->fit : NULL,
                              s->first->has_open_time, s->samples, s->sample_count};
    memcpy(s->result.dims, s->first->dims, sizeof s->result.dims);
    s->job.info.nc = s->first->nc;
    return lf_spectrum_average(s->job.owned.context, &s->plan, how, &s->result, &s->means);
}

/* What was finished before a failure is still saved, and after a solve that fell short also averaged. */
static lf_status run(lf_job *job)
{
    spectrum_job *s = (spectrum_job *)job;
    lf_context *context = job->owned.context;
    if (context->rehearsal)
        return rehearse(s);
    lf_status status = LF_OK;
    for (int i = 0; !status && i < (s->file_count ? s->file_count : s->stored); i++)
        status = s->file_count ? take_file(s, i)
                               : add_to_result(s, s->known.items[i]->file, s->known.items[i], true);
    const lf_error reason = context->error;
    const lf_status saving = save_new(s);
    if (saving && !status)
        return saving;
    if (s->first && (!status || status == LF_ERR_CONVERGENCE))
        LF_TRY(average(s));
    context->error = reason;
    return status;
}

/* The output grew while the job ran. */
static lf_status save(lf_job *job)
{
    (void)job;
    return LF_OK;
}

static void finish(lf_job *job)
{
    spectrum_job *s = (spectrum_job *)job;
    lf_spectrum_plan_free(&s->plan);
    lf_measurements_cut(&s->known, 0);
    free(s->configurations);
    free(s->samples);
    free(s->means);
}

static const lf_option *const tables[] = {options, lf_reading_options, NULL};

const lf_job_kind lf_spectrum_job = {"spectrum", tables, sizeof(spectrum_job), prepare, run, save, finish};

const lf_spectrum_result *lf_job_spectrum_result(const lf_job *job)
{
    return job && job->kind == &lf_spectrum_job ? &((const spectrum_job *)job)->result : NULL;
}
