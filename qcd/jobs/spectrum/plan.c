#include "qcd/jobs/spectrum/plan.h"

#include "qcd/jobs/sources.h"
#include "qcd/jobs/spectrum/entries.h"
#include "qcd/jobs/spectrum/keywords.h"

#include <stdlib.h>
#include <string.h>

/* Its own keys, over those of the job that a quark may have. */
static lf_status gather_keys(lf_planned_quark *quark, json_t *root, const char *name, json_t *given,
                             lf_error *error)
{
    const lf_names allowed = lf_quark_keys();
    if (!json_is_object(given))
        return lf_key_refuse(name, given, "an object with the options of solve", error);
    LF_TRY(lf_keys_respell(given, &allowed, "key", &quark->keys, error));
    for (int i = 0; i < allowed.count; i++) {
        json_t *shared = json_object_get(root, allowed.items[i]);
        if (shared && !json_object_get(quark->keys, allowed.items[i]) &&
            json_object_set(quark->keys, allowed.items[i], shared))
            return LF_NO_MEMORY(error);
    }
    return LF_OK;
}

int lf_spectrum_find_quark(const lf_spectrum_plan *plan, int count, const char *name)
{
    int found = -1, meanings = 0;
    for (int i = 0; name && i < count; i++) {
        if (strcmp(name, plan->quark_names[i]) == 0)
            return i;
        if (lf_name_means(name, plan->quark_names[i]) && !meanings++)
            found = i;
    }
    return meanings == 1 ? found : -1;
}

/* A sequential quark belongs to the source of the one that it continues. */
static lf_status find_origin(lf_spectrum_plan *plan, int index, lf_error *error)
{
    lf_planned_quark *quark = &plan->quarks[index];
    quark->from = -1;
    lf_options_coordinates(quark->options, "source", 0, quark->origin);
    if (lf_options_integer(quark->options, "source") != LF_SOURCE_SEQUENTIAL)
        return LF_OK;
    quark->from = lf_spectrum_find_quark(plan, index, lf_source_from(quark->options));
    if (quark->from < 0 ||
        lf_fermion_spins(plan->quarks[quark->from].params.action) != lf_fermion_spins(quark->params.action))
        return lf_key_refuse("source", json_object_get(quark->keys, "source"),
                             "a sequential source from an earlier quark of the same family", error);
    memcpy(quark->origin, plan->quarks[quark->from].origin, sizeof quark->origin);
    return LF_OK;
}

static lf_status read_quark(lf_spectrum_plan *plan, int index, json_t *given, lf_error *error)
{
    lf_planned_quark *quark = &plan->quarks[index];
    const char *name = plan->quark_names[index];
    LF_TRY(gather_keys(quark, plan->root, name, given, error));
    LF_TRY(lf_options_from_keys(quark->keys, NULL, &quark->options, error));
    lf_options *options = quark->options;
    quark->params.size = sizeof quark->params;
    LF_TRY(lf_options_blame(options, lf_options_check(options), name, error));
    const char *suspect = lf_options_integer(options, "ls") % 2 ? "ls" : "theta";
    LF_TRY(lf_options_blame(options, lf_options_quark_params(options, &quark->params), suspect, error));
    if (quark->params.epsilon != 0)
        return lf_key_refuse("epsilon", json_object_get(quark->keys, "epsilon"),
                             "0, as a doublet has four propagators", error);
    LF_TRY(lf_options_blame(options, lf_source_check_options(options, &options->error), name, error));
    LF_TRY(lf_options_expect_one_mass(options, quark->keys, error));
    return find_origin(plan, index, error);
}

static lf_status read_quarks(lf_spectrum_plan *plan, lf_error *error)
{
    json_t *all = json_object_get(plan->root, "quarks"), *given;
    const size_t count = json_object_size(all);
    if (!count || count > LF_MOST_QUARKS)
        return lf_key_refuse("quarks", all, "an object of 1 to 256 quarks by their names", error);
    plan->quarks = calloc(count, sizeof *plan->quarks);
    plan->quark_names = calloc(count, sizeof *plan->quark_names);
    if (!plan->quarks || !plan->quark_names)
        return LF_NO_MEMORY(error);
    const char *name;
    json_object_foreach (all, name, given) {
        plan->quark_names[plan->quark_count++] = name;
        const lf_status status = read_quark(plan, plan->quark_count - 1, given, error);
        if (!status)
            continue;
        snprintf(error->field, sizeof error->field, "%s", name);
        lf_error_set(error, "quark \"%.80s\": %s", name, error->message);
        return status;
    }
    return LF_OK;
}

static json_t *record_of_options(lf_options *options)
{
    json_t *record = lf_options_as_keys(options);
    const lf_option *row;
    for (int i = 0; (row = lf_job_option("solve", i)); i++)
        if (!lf_quark_takes(row))
            json_object_del(record, lf_keyword_of(row).text);
    return record;
}

static json_t *record_of_entry(const lf_spectrum_entry *entry, const lf_options *sink)
{
    json_t *channels = json_array(), *momenta = json_array();
    int failed = 0;
    for (int i = 0; i < entry->channel_count; i++)
        failed |= json_array_append_new(channels, json_string(entry->channels[i]));
    for (const int *n = entry->momenta; n < entry->momenta + 3 * entry->momentum_count; n += 3)
        failed |= json_array_append_new(momenta, json_pack("[iii]", n[0], n[1], n[2]));
    json_t *smearing = sink ? json_pack("{s[fi] ss?}", "wuppertal", lf_options_real(sink, "wuppertal"),
                                        (int)lf_options_integer(sink, "wuppertal"), "wuppertal_links",
                                        lf_options_text(sink, "wuppertal-links", 0))
                            : json_null();
    json_t *record = json_pack("{s[ss] so so so}", "quarks", entry->quark, entry->antiquark, "channels",
                               channels, "momenta", momenta, "sink", smearing);
    json_decref(failed ? record : NULL);
    return failed ? NULL : record;
}

static lf_status make_record(lf_spectrum_plan *plan, const lf_options *command, lf_error *error)
{
    json_t *quarks = json_object(), *entries = json_array();
    int failed = 0;
    for (int i = 0; i < plan->quark_count; i++)
        failed |=
            json_object_set_new(quarks, plan->quark_names[i], record_of_options(plan->quarks[i].options));
    for (int i = 0; i < plan->entry_count; i++)
        failed |= json_array_append_new(entries, record_of_entry(&plan->entries[i], plan->planned[i].sink));
    json_t *record = json_pack("{so so sb}", "quarks", quarks, "correlators", entries, "no_reunitarise",
                               lf_options_given(command, "no-reunitarise"));
    return lf_job_file_print(&plan->record, record, failed, error);
}

static lf_status read_root(void *data, json_t *root, lf_job_place *place, lf_error *error)
{
    lf_spectrum_plan *plan = data;
    lf_names allowed = lf_names_from("quarks correlators $schema");
    const lf_names shared = lf_quark_keys();
    for (int i = 0; i < shared.count; i++)
        lf_names_add(&allowed, shared.items[i]);
    if (!json_is_object(root))
        return LF_FAIL(error, LF_ERR_SPEC, "a job is an object with the keys \"quarks\" and \"correlators\"");
    LF_TRY(lf_keys_respell(root, &allowed, "key", &plan->root, error));
    LF_TRY(read_quarks(plan, error));
    const lf_status status = lf_spectrum_read_entries(plan, error);
    if (plan->entry_count)
        *place = (lf_job_place){"correlators", plan->entry_count - 1};
    return status;
}

lf_status lf_spectrum_plan_parse(lf_spectrum_plan *plan, const lf_text *bytes, const char *origin,
                                 const lf_options *command, lf_error *error)
{
    LF_TRY(lf_job_file_parse(bytes, origin, read_root, plan, error));
    return make_record(plan, command, error);
}

void lf_spectrum_plan_free(lf_spectrum_plan *plan)
{
    for (int i = 0; i < plan->quark_count; i++) {
        json_decref(plan->quarks[i].keys);
        lf_options_destroy(plan->quarks[i].options);
    }
    for (int i = 0; i < plan->entry_count; i++) {
        lf_options_destroy(plan->planned[i].sink);
        free(plan->planned[i].hadrons);
        free(plan->planned[i].names);
        free(plan->planned[i].momenta);
    }
    free(plan->quarks);
    free(plan->quark_names);
    free(plan->planned);
    free(plan->entries);
    json_decref(plan->root);
    lf_text_free(&plan->record);
    *plan = (lf_spectrum_plan){0};
}
