/* The record is a line of names, each followed by its value. */
#include "qcd/jobs/chain.h"

#include "qcd/gauge/generate.h"
#include "qcd/io/formats/metadata.h"
#include "qcd/io/job_record.h"
#include "qcd/jobs/options.h"
#include "runtime/field/field.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#define ENTRY(name, type) name, type, .help = "of the chain", .is_required = true

static const lf_option entries[] = {
    {ENTRY("version", LF_OPTION_INTEGER), .least = 1, .most = 1, .expected = "1"},
    {ENTRY("sweeps", LF_OPTION_INTEGER), .most = LF_SWEEP_NUMBERS},
    {ENTRY("first", LF_OPTION_INTEGER), .most = LF_SWEEP_NUMBERS},
    {ENTRY("seed", LF_OPTION_SEED)},
    {ENTRY("beta", LF_OPTION_REAL), .most = 1e6, .expected = "0 to 1e6"},
    {ENTRY("overrelax", LF_OPTION_INTEGER), .most = INT_MAX},
};

lf_status lf_chain_attach(lf_field *links, const lf_chain *c)
{
    lf_text line = {0};
    lf_text_print(&line, "version 1 sweeps %" PRId64 " first %" PRId64 " seed %" PRIu64 " overrelax %d beta ",
                  c->sweeps, c->first, c->seed, c->overrelax);
    lf_value_print_real(&line, c->beta);
    lf_status status = lf_text_check(&line, &links->owned.context->error);
    if (!status)
        status = lf_field_record_job(links, "CHAIN", &line);
    lf_text_free(&line);
    return status;
}

static lf_status read_entries(char *line, lf_options *o, lf_chain *chain)
{
    for (int i = 0; i < LF_COUNT(entries); i++)
        LF_TRY(lf_options_add(o, &entries[i]));
    char *rest;
    for (char *name = strtok_r(line, " \t", &rest); name; name = strtok_r(NULL, " \t", &rest)) {
        const char *value = strtok_r(NULL, " \t", &rest);
        LF_TRY(lf_options_set(o, name, value ? value : ""));
    }
    LF_TRY(lf_options_check(o));
    *chain = (lf_chain){(int64_t)lf_options_integer(o, "sweeps"), (int64_t)lf_options_integer(o, "first"),
                        lf_options_integer(o, "seed"), lf_options_real(o, "beta"),
                        (int)lf_options_integer(o, "overrelax")};
    return LF_OK;
}

lf_status lf_chain_find(const lf_field *links, const char *path, lf_chain *chain, bool *is_found)
{
    lf_error *error = &links->owned.context->error;
    lf_text line = {0};
    lf_options *options = NULL;
    *is_found = links->origin &&
                lf_metadata_get_bytes(&links->origin->metadata, LF_KEY_RECORD "CHAIN", &line) && line.length;
    lf_status status = lf_text_check(&line, error);
    if (!status && *is_found) {
        status = lf_options_create("the record", LF_AS_KEYWORDS, &options);
        status = status ? status : read_entries(line.data, options, chain);
        if (status)
            status = status == LF_ERR_MEMORY ? LF_NO_MEMORY(error)
                                             : LF_FAIL(error, LF_ERR_INPUT, "%s: in its LATFORGE_CHAIN, %s",
                                                       path, lf_options_error(options));
    }
    lf_options_destroy(options);
    lf_text_free(&line);
    return status;
}
