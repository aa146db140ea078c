#include "qcd/jobs/hmc/checkpoints.h"

#include "qcd/hmc/momenta.h"
#include "qcd/io/job_record.h"
#include "qcd/jobs/gauge_files.h"
#include "runtime/compile/rehearsal.h"
#include "runtime/core/replace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static lf_status make_links(lf_job *job)
{
    const lf_options *o = job->options;
    if (!lf_options_given(o, "dims"))
        return LF_REFUSE(job->owned.context,
                         "hmc needs \"start\" with a gauge file, or \"dims\" for a cold or hot start");
    LF_TRY(lf_job_create_links(job));
    const lf_generate_params start = {.size = sizeof start,
                                      .seed = lf_options_integer(o, "seed"),
                                      .start = (lf_start)lf_options_integer(o, "start")};
    return lf_links_generate(job->fields[LF_JOB_LINKS], &start, NULL);
}

static lf_status take_links(lf_checkpoints *c, bool *is_resumed, bool *is_exact)
{
    lf_job *job = c->job;
    lf_context *context = job->owned.context;
    const lf_options *o = job->options;
    LF_TRY(lf_job_load_links(job));
    const lf_field *links = job->fields[LF_JOB_LINKS];
    const char *name = job->params.input ? job->params.input : "the start";
    int dims[4];
    lf_options_coordinates(o, "dims", 0, dims);
    if (lf_options_given(o, "dims") && memcmp(dims, lf_lattice_dims(links->lattice), sizeof dims) != 0)
        return LF_REFUSE(context, "%s does not have the extents %s", name, lf_options_text(o, "dims", 0));
    if (lf_options_given(o, "nc") && (int)lf_options_integer(o, "nc") != job->info.nc)
        return LF_REFUSE(context, "%s has nc %d, not %s", name, job->info.nc, lf_options_text(o, "nc", 0));
    if (job->info.has_open_time)
        return LF_REFUSE(context, "%s has open boundaries in time, and hmc needs periodic links", name);
    LF_TRY(lf_job_note_default(job, "nc", job->info.nc));
    LF_TRY(lf_hmc_chain_find(links, name, &c->chain, is_resumed));
    if (*is_resumed)
        LF_TRY(lf_chain_resume(job, c->chain.seed, is_exact));
    else
        LF_TRY(lf_job_reunitarise(job));
    LF_TRY(lf_job_blame_input(job, NULL, lf_links_expect_special(links, "hmc")));
    return *is_resumed ? LF_OK : lf_chain_choose_first(links, &c->chain.first);
}

static lf_write_params write_params(const lf_options *options)
{
    static const lf_file_format formats[] = {LF_FORMAT_NERSC, LF_FORMAT_ILDG, LF_FORMAT_SCIDAC};
    return (lf_write_params){.size = sizeof(lf_write_params),
                             .format = formats[lf_options_integer(options, "format")],
                             .precision = LF_DOUBLE};
}

/* NULL if memory ran out. */
static char *numbered_name(const lf_options *options, int64_t trajectories)
{
    return lf_chain_file_name(lf_options_text(options, "save", 0), trajectories);
}

static lf_chain_files numbered_files(const lf_checkpoints *c)
{
    const lf_options *o = c->job->options;
    const int64_t done = c->chain.trajectories;
    return (lf_chain_files){lf_options_text(o, "save", 0), (int64_t)lf_options_integer(o, "save-every"), done,
                            done + (int64_t)lf_options_integer(o, "trajectories")};
}

/* Whether the file can be read and has a chain. `is_alike` tells if it has the job's lattice and Nc.
 * Collective. */
static bool read_chain(const lf_checkpoints *c, const char *name, lf_hmc_chain *chain, bool *is_alike)
{
    const lf_field *own = c->job->fields[LF_JOB_LINKS];
    lf_field *links;
    bool is_found = false;
    if (lf_gauge_read(own->owned.context, name, NULL, &links, NULL))
        return false;
    const lf_status status = lf_hmc_chain_find(links, name, chain, &is_found);
    *is_alike = links->lattice == own->lattice && links->params.nc == own->params.nc;
    lf_field_destroy(links);
    return !status && is_found;
}

/* Whether the file is from a cold or hot start with this lattice, Nc, seed and action. Collective. */
static bool is_of_same_job(const void *data, const char *name)
{
    const lf_checkpoints *c = data;
    lf_hmc_chain chain;
    bool is_alike;
    return read_chain(c, name, &chain, &is_alike) && is_alike && chain.first == c->chain.first &&
           chain.seed == c->chain.seed && chain.dynamics == c->chain.dynamics;
}

/* A job that is run again without its "start" would replace the only checkpoint of a long chain by an early
 * one. So that file also gets its numbered name, which this run will not reach. */
static lf_status keep_longer_chain(const lf_checkpoints *c, const char *path)
{
    lf_context *context = c->job->owned.context;
    const char *start = c->job->params.links ? NULL : c->job->params.input;
    const int64_t last = numbered_files(c).last;
    lf_hmc_chain chain;
    uint64_t is_at_risk = !context->info.rank && !access(path, F_OK) && !(start && lf_same_file(path, start));
    LF_TRY(lf_ranks_agree(&context->ranks, (lf_agreement){"the file to save to", 0}, &is_at_risk));
    if (!is_at_risk || !read_chain(c, path, &chain, &(bool){false}) || chain.trajectories <= last ||
        context->info.rank)
        return LF_OK;
    char *name = numbered_name(c->job->options, chain.trajectories);
    if (!name)
        return LF_NO_MEMORY(&context->error);
    lf_status status = LF_OK;
    lf_error notice;
    lf_error_set(&notice, "%s has a chain of %" PRId64 " trajectories, more than this run will reach", path,
                 chain.trajectories);
    if (!linkat(AT_FDCWD, path, AT_FDCWD, name, AT_SYMLINK_FOLLOW) || errno == EEXIST) {
        lf_error_set(&notice, "%s; see %s for its last links", notice.message, name);
        lf_context_warn(context, notice.message);
    } else {
        status =
            LF_REFUSE(context, "%s; start from it, remove it, or save under another name", notice.message);
    }
    free(name);
    return status;
}

lf_status lf_checkpoints_start(lf_checkpoints *c)
{
    lf_job *job = c->job;
    lf_context *context = job->owned.context;
    const lf_options *o = job->options;
    const bool is_from_caller = job->params.links || job->params.input;
    const bool is_from_file = lf_options_integer(o, "start") == LF_START_GIVEN;
    if (is_from_caller && lf_options_given(o, "start"))
        return LF_REFUSE(context, "hmc was given both links and a \"start\"");
    /* A dry run that knows the lattice makes up the links that its job was given. */
    const bool is_made_up =
        context->rehearsal && context->rehearsal->dims[0] && (is_from_file || !lf_options_given(o, "dims"));
    if (is_from_file && !is_made_up)
        job->params.input = lf_options_text(o, "start", 0);
    const bool is_given = is_from_caller || is_from_file || is_made_up;
    bool is_resumed = false, is_exact = false;
    LF_TRY(is_given ? take_links(c, &is_resumed, &is_exact) : make_links(job));
    /* The start's date, its label and the rest do not describe the links to come. */
    lf_field_set_origin(job->fields[LF_JOB_LINKS], NULL);
    const lf_hmc_chain own = {c->chain.trajectories, c->chain.first, lf_options_integer(o, "seed"),
                              lf_hash(c->record)};
    const bool goes_on = is_exact && own.seed == c->chain.seed && own.dynamics == c->chain.dynamics;
    if (is_resumed && own.dynamics != c->chain.dynamics && !context->rehearsal)
        lf_context_warn(context,
                        "the chain goes on with another action or integrator than its start's, which "
                        "has its own in the metadata LATFORGE_HMC");
    c->chain = own;
    if (context->rehearsal || !lf_options_given(o, "save"))
        return LF_OK;
    if (!goes_on)
        LF_TRY(lf_chain_protect_files(job, numbered_files(c), is_given ? NULL : is_of_same_job, c));
    const lf_write_params params = write_params(o);
    LF_TRY(lf_gauge_check_write(context, lf_options_text(o, "save", 0), job->info.nc, &params));
    return keep_longer_chain(c, lf_options_text(o, "save", 0));
}

lf_status lf_checkpoints_label(const lf_checkpoints *c)
{
    lf_field *links = c->job->fields[LF_JOB_LINKS];
    LF_TRY(lf_field_record_job(links, "HMC", c->record));
    return lf_hmc_chain_attach(links, &c->chain);
}

/* Takes over `path`, which is NULL if memory ran out. */
static lf_status write_links(lf_checkpoints *c, char *path)
{
    lf_job *job = c->job;
    const lf_write_params params = write_params(job->options);
    char **files = path ? realloc(c->files, ((size_t)c->file_count + 1) * sizeof *files) : NULL;
    c->files = files ? files : c->files;
    lf_status status = files ? lf_checkpoints_label(c) : LF_NO_MEMORY(&job->owned.context->error);
    if (!status)
        status = lf_gauge_write(job->fields[LF_JOB_LINKS], path, &params);
    if (status)
        free(path);
    else
        files[c->file_count++] = path;
    return status;
}

lf_status lf_checkpoints_write_numbered(lf_checkpoints *c)
{
    const int64_t every = (int64_t)lf_options_integer(c->job->options, "save-every");
    if (!every || c->chain.trajectories % every)
        return LF_OK;
    return write_links(c, numbered_name(c->job->options, c->chain.trajectories));
}

lf_status lf_checkpoints_write_last(lf_checkpoints *c)
{
    const char *path = lf_options_text(c->job->options, "save", 0);
    return path ? write_links(c, strdup(path)) : LF_OK;
}

void lf_checkpoints_free(lf_checkpoints *c)
{
    for (int i = 0; i < c->file_count; i++)
        free(c->files[i]);
    free(c->files);
}
