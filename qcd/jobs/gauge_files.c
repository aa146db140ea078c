#include "qcd/jobs/gauge_files.h"

#include "qcd/io/read.h"
#include "runtime/compile/rehearsal.h"
#include "runtime/core/origin.h"
#include "runtime/field/field.h"

#include <float.h>
#include <latforge/links.h>
#include <string.h>

/* A choice's place in its list is the value of its enumerator. */
static const char *const formats[] = {"auto", "milc", "nersc", "ildg", "scidac", "openqcd", NULL};
const char *const lf_file_precisions[] = {"auto", "double", "single", NULL};

const lf_option lf_reading_options[] = {
    {"no-reunitarise", LF_OPTION_SWITCH, .help = "use the links exactly as stored"},
    {"dims", LF_OPTION_EXTENTS, "X,Y,Z,T", .help = "the extents of a file that has none; others must agree"},
    {"ignore-checksum", LF_OPTION_SWITCH,
     .help = "warn of a checksum or header mismatch instead of stopping"},
    {0},
};

const lf_option lf_writing_options[] = {
    {"format", LF_OPTION_CHOICE,
     .help = "of the output; auto is the input's, or else milc for Nc 3 and nersc for others", "auto",
     formats, .needs = "output", .is_incidental = true},
    {"file-precision", LF_OPTION_CHOICE,
     .help = "of the output; auto loses nothing, but milc is always single", "auto", lf_file_precisions,
     .needs = "output", .is_incidental = true},
    {0},
};

static lf_read_params read_params(const lf_options *options)
{
    lf_read_params params = {.size = sizeof params,
                             .ignore_checksum = lf_options_given(options, "ignore-checksum")};
    if (lf_options_given(options, "dims"))
        lf_options_coordinates(options, "dims", 0, params.dims);
    return params;
}

static lf_status read_links(lf_job *job)
{
    lf_context *context = job->owned.context;
    if (!job->params.input)
        return LF_REFUSE(context, "%s needs a gauge file or links", job->kind->name);
    const lf_read_params params = read_params(job->options);
    lf_read_report report = {.size = sizeof report};
    LF_TRY(lf_gauge_read(context, job->params.input, &params, &job->fields[LF_JOB_LINKS], &report));
    job->info.checksum = report.checksum;
    job->info.has_open_time = report.has_open_time;
    return LF_OK;
}

static lf_status copy_links(lf_job *job)
{
    const lf_field *links = job->params.links;
    if (links->owned.context != job->owned.context)
        return LF_REFUSE(job->owned.context, "the links belong to another context");
    LF_TRY(lf_field_expect(links, LF_LINKS, job->kind->name));
    const lf_field_params native = {.size = sizeof native, .kind = LF_LINKS, .nc = links->params.nc};
    return lf_field_clone(links, &native, &job->fields[LF_JOB_LINKS]);
}

/* A rehearsal reads and writes no links, so this launches what a file's header may need. */
static lf_status rehearse_means(const lf_field *links)
{
    double mean;
    LF_TRY(lf_links_plaquette(links, &mean, NULL, NULL));
    return lf_links_means(links, &mean, NULL, NULL);
}

static lf_status make_up_links(lf_job *job)
{
    lf_context *context = job->owned.context;
    const lf_field_params native = {.size = sizeof native, .kind = LF_LINKS, .nc = context->rehearsal->nc};
    lf_lattice *lattice;
    if (!context->rehearsal->dims[0])
        return LF_REFUSE(context, "%s needs a gauge file, or its extents in %s", job->kind->name,
                         lf_options_label(job->options, "dims"));
    LF_TRY(lf_lattice_get(context, context->rehearsal->dims, &lattice));
    return lf_field_create(lattice, &native, &job->fields[LF_JOB_LINKS]);
}

lf_status lf_job_load_links(lf_job *job)
{
    const bool is_rehearsal = job->owned.context->rehearsal;
    LF_TRY(job->params.links                    ? copy_links(job)
           : is_rehearsal && !job->params.input ? make_up_links(job)
                                                : read_links(job));
    const lf_field *links = job->fields[LF_JOB_LINKS];
    job->info.lattice = links->lattice;
    job->info.nc = links->params.nc;
    if (is_rehearsal)
        return rehearse_means(links);
    const int *dims = lf_lattice_dims(links->lattice);
    char extents[64];
    snprintf(extents, sizeof extents, "%d,%d,%d,%d", dims[0], dims[1], dims[2], dims[3]);
    return lf_job_pass_on(job, lf_options_set_default(job->options, "dims", extents));
}

lf_status lf_job_create_links(lf_job *job)
{
    int dims[4] = {0};
    lf_options_coordinates(job->options, "dims", 0, dims);
    lf_lattice *lattice;
    LF_TRY(lf_lattice_get(job->owned.context, dims, &lattice));
    job->info.lattice = lattice;
    job->info.nc = (int)lf_options_integer(job->options, "nc");
    const lf_field_params links = {
        .size = sizeof links, .kind = LF_LINKS, .nc = job->info.nc, .contents = LF_UNINITIALISED};
    return lf_field_create(lattice, &links, &job->fields[LF_JOB_LINKS]);
}

lf_status lf_job_check_alike(lf_job *job, const char *path)
{
    lf_context *context = job->owned.context;
    const lf_read_params params = read_params(job->options);
    const int *dims = lf_lattice_dims(job->info.lattice);
    lf_gauge_shape s;
    LF_TRY(lf_gauge_read_shape(context, path, &params, &s));
    if (memcmp(s.dims, dims, sizeof s.dims) != 0 || s.nc != job->info.nc)
        return LF_FAIL(&context->error, LF_ERR_INPUT,
                       "%s is %dx%dx%dx%d with nc %d, but the files before it are %dx%dx%dx%d with nc %d",
                       path, s.dims[0], s.dims[1], s.dims[2], s.dims[3], s.nc, dims[0], dims[1], dims[2],
                       dims[3], job->info.nc);
    return LF_OK;
}

void lf_job_warn_of_repeat(const lf_job *job, const char *path, const char *earlier)
{
    lf_error note;
    lf_error_set(&note, "%s is the same configuration as %s, so the means count it once", path, earlier);
    if (!job->owned.context->info.rank)
        lf_context_warn(job->owned.context, note.message);
}

/* The caller's field goes in rather than the copy, since its precision says how much rounding to expect. */
lf_status lf_job_reunitarise(lf_job *job)
{
    lf_field *links = job->fields[LF_JOB_LINKS];
    lf_rehearsal *rehearsal = job->owned.context->rehearsal;
    if (lf_options_given(job->options, "no-reunitarise")) {
        /* Links that were stored in single precision, as most are, cannot be compressed in double. */
        if (rehearsal && !(links->origin && links->origin->precision == LF_DOUBLE))
            rehearsal->off_unitary = FLT_EPSILON;
        return LF_OK;
    }
    return lf_job_blame_input(job, NULL,
                              lf_links_remove_rounding(links, job->params.links ? job->params.links : links));
}

lf_status lf_job_blame_input(lf_job *job, const char *other_file, lf_status status)
{
    lf_error *error = &job->owned.context->error;
    if (status != LF_ERR_NUMERIC || !job->info.checksum)
        return status;
    return LF_FAIL(error, status, "%s%s%s: %s", job->params.input, other_file ? " and " : "",
                   other_file ? other_file : "", error->message);
}

static lf_write_params write_params(const lf_options *options)
{
    return (lf_write_params){.size = sizeof(lf_write_params),
                             .format = (lf_file_format)lf_options_integer(options, "format"),
                             .precision = (lf_precision)lf_options_integer(options, "file-precision")};
}

lf_status lf_job_check_output(lf_job *job)
{
    const char *path = lf_options_text(job->options, "output", 0);
    const lf_write_params params = write_params(job->options);
    return path ? lf_gauge_check_write(job->owned.context, path, job->info.nc, &params) : LF_OK;
}

lf_status lf_job_write_links_to(lf_job *job, const char *path)
{
    const lf_write_params params = write_params(job->options);
    if (path && job->owned.context->rehearsal && job->fields[LF_JOB_LINKS]->params.precision == LF_DOUBLE)
        LF_TRY(rehearse_means(job->fields[LF_JOB_LINKS]));
    return path ? lf_gauge_write(job->fields[LF_JOB_LINKS], path, &params) : LF_OK;
}

lf_status lf_job_write_links(lf_job *job)
{
    return lf_job_write_links_to(job, lf_options_text(job->options, "output", 0));
}
