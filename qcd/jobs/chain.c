/* The record is a line of names, each followed by its value. */
#include "qcd/jobs/chain.h"

#include "qcd/gauge/generate.h"
#include "qcd/io/formats/metadata.h"
#include "qcd/io/job_record.h"
#include "qcd/jobs/gauge_files.h"
#include "runtime/core/stop.h"
#include "runtime/field/field.h"

#include <inttypes.h>
#include <latforge/links.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENTRY(name, type) name, type, .help = "of the chain", .is_required = true

static const lf_option entries[] = {
    {ENTRY("version", LF_OPTION_INTEGER), .least = 1, .most = 1, .expected = "1"},
    {ENTRY("sweeps", LF_OPTION_INTEGER), .most = LF_SWEEP_NUMBERS},
    {ENTRY("first", LF_OPTION_INTEGER), .most = LF_SWEEP_NUMBERS},
    {ENTRY("seed", LF_OPTION_SEED)},
    {ENTRY("beta", LF_OPTION_REAL), .most = 1e6, .expected = "0 to 1e6"},
    {ENTRY("overrelax", LF_OPTION_INTEGER), .most = INT_MAX},
    {0},
};

static const lf_option hmc_entries[] = {
    {ENTRY("version", LF_OPTION_INTEGER), .least = 1, .most = 1, .expected = "1"},
    {ENTRY("trajectories", LF_OPTION_INTEGER), .most = LF_SWEEP_NUMBERS},
    {ENTRY("first", LF_OPTION_INTEGER), .most = LF_SWEEP_NUMBERS},
    {ENTRY("seed", LF_OPTION_SEED)},
    {ENTRY("dynamics", LF_OPTION_SEED)},
    {0},
};

/* Frees the line. */
static lf_status attach_line(lf_field *links, const char *key, lf_text *line)
{
    lf_status status = lf_text_check(line, &links->owned.context->error);
    if (!status)
        status = lf_field_record_job(links, key, line);
    lf_text_free(line);
    return status;
}

static lf_status read_entries(char *line, const lf_option *rows, lf_options **options)
{
    LF_TRY(lf_options_create("the record", LF_AS_KEYWORDS, options));
    for (; rows->name; rows++)
        LF_TRY(lf_options_add(*options, rows));
    char *rest;
    for (char *name = strtok_r(line, " \t", &rest); name; name = strtok_r(NULL, " \t", &rest)) {
        const char *value = strtok_r(NULL, " \t", &rest);
        LF_TRY(lf_options_set(*options, name, value ? value : ""));
    }
    return lf_options_check(*options);
}

/* Leaves `options` NULL if the metadata has no line under that key. They are the caller's to destroy, even
 * after a failure. */
static lf_status find_line(const lf_field *links, const char *path, const char *key, const lf_option *rows,
                           lf_options **options)
{
    lf_error *error = &links->owned.context->error;
    lf_text line = {0};
    const bool is_found =
        links->origin && lf_metadata_get_bytes(&links->origin->metadata, key, &line) && line.length;
    lf_status status = lf_text_check(&line, error);
    *options = NULL;
    if (!status && is_found && (status = read_entries(line.data, rows, options)))
        status = status == LF_ERR_MEMORY ? LF_NO_MEMORY(error)
                                         : LF_FAIL(error, LF_ERR_INPUT, "%s: in its %s, %s", path, key,
                                                   lf_options_error(*options));
    lf_text_free(&line);
    return status;
}

lf_status lf_chain_attach(lf_field *links, const lf_chain *c)
{
    lf_text line = {0};
    lf_text_print(&line, "version 1 sweeps %" PRId64 " first %" PRId64 " seed %" PRIu64 " overrelax %d beta ",
                  c->sweeps, c->first, c->seed, c->overrelax);
    lf_value_print_real(&line, c->beta);
    return attach_line(links, LF_CHAIN, &line);
}

lf_status lf_chain_find(const lf_field *links, const char *path, lf_chain *chain, bool *is_found)
{
    lf_options *o;
    const lf_status status = find_line(links, path, LF_KEY_RECORD LF_CHAIN, entries, &o);
    *is_found = o;
    if (!status && o)
        *chain = (lf_chain){(int64_t)lf_options_integer(o, "sweeps"), (int64_t)lf_options_integer(o, "first"),
                            lf_options_integer(o, "seed"), lf_options_real(o, "beta"),
                            (int)lf_options_integer(o, "overrelax")};
    lf_options_destroy(o);
    return status;
}

lf_status lf_hmc_chain_attach(lf_field *links, const lf_hmc_chain *c)
{
    lf_text line = {0};
    lf_text_print(&line,
                  "version 1 trajectories %" PRId64 " first %" PRId64 " seed %" PRIu64 " dynamics %" PRIu64,
                  c->trajectories, c->first, c->seed, c->dynamics);
    return attach_line(links, LF_HMC_CHAIN, &line);
}

lf_status lf_hmc_chain_find(const lf_field *links, const char *path, lf_hmc_chain *chain, bool *is_found)
{
    lf_options *o;
    const lf_status status = find_line(links, path, LF_KEY_RECORD LF_HMC_CHAIN, hmc_entries, &o);
    *is_found = o;
    if (!status && o)
        *chain = (lf_hmc_chain){(int64_t)lf_options_integer(o, "trajectories"),
                                (int64_t)lf_options_integer(o, "first"), lf_options_integer(o, "seed"),
                                lf_options_integer(o, "dynamics")};
    lf_options_destroy(o);
    return status;
}

lf_status lf_chain_choose_first(const lf_field *links, int64_t *first)
{
    double plaquette;
    LF_TRY(lf_links_plaquette(links, &plaquette, NULL, NULL));
    const uint64_t quarter = LF_SWEEP_NUMBERS / 4;
    *first = (int64_t)(quarter + lf_hash_bytes(&plaquette, sizeof plaquette) % quarter);
    return LF_OK;
}

/* Links in double precision are taken as they are, since reunitarising them again would change their bits. */
lf_status lf_chain_resume(lf_job *job, uint64_t seed, bool *is_exact)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64, seed);
    LF_TRY(lf_job_pass_on(job, lf_options_set_default(job->options, "seed", text)));
    const lf_field *given = job->params.links;
    *is_exact = job->fields[LF_JOB_LINKS]->origin->precision != LF_SINGLE &&
                (!given || given->params.precision == LF_DOUBLE);
    if (*is_exact)
        return LF_OK;
    lf_context_warn(
        job->owned.context,
        "the start was rounded to single precision, so the chain will differ from an unbroken one");
    return lf_job_reunitarise(job);
}

char *lf_chain_file_name(const char *stem, int64_t updates)
{
    char *name;
    return asprintf(&name, "%s.%06" PRId64, stem, updates) < 0 ? NULL : name;
}

lf_status lf_chain_protect_files(lf_job *job, lf_chain_files files, lf_file_judge *is_of_same_job,
                                 const void *data)
{
    lf_context *context = job->owned.context;
    if (!files.every)
        return LF_OK;
    for (int64_t n = files.after - files.after % files.every + files.every; n <= files.last;
         n += files.every) {
        char *name = lf_chain_file_name(files.stem, n);
        if (!name)
            return LF_NO_MEMORY(&context->error);
        const bool exists = !access(name, F_OK);
        const lf_status status =
            exists && !(is_of_same_job && is_of_same_job(data, name))
                ? LF_REFUSE(
                      context,
                      "%s exists, and may belong to another chain; remove it, or save under another name",
                      name)
                : lf_context_check_stop(context);
        free(name);
        if (exists || status)
            return status;
    }
    return LF_OK;
}
