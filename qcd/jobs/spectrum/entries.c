#include "qcd/jobs/spectrum/entries.h"

#include "qcd/jobs/sources.h"
#include "qcd/jobs/spectrum/keywords.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More than either family has. */
enum { MOST_CHANNELS = 16 * 16 + 16 };

/* One entry, while it is being read. */
typedef struct {
    const lf_spectrum_plan *plan;
    json_t *keys;
    lf_planned_entry *planned;
    lf_spectrum_entry *entry;
    lf_error *error;
} reader;

static const lf_planned_quark *quark_of(const reader *r, int which)
{
    return &r->plan->quarks[r->planned->quarks[which]];
}

static lf_status read_pair(const reader *r)
{
    json_t *given = json_object_get(r->keys, "quarks");
    const size_t count = lf_list_size(given);
    for (int which = 0; which < 2; which++) {
        const char *name = count > 2 ? NULL : json_string_value(lf_list_item(given, which ? count - 1 : 0));
        r->planned->quarks[which] = lf_spectrum_find_quark(r->plan, r->plan->quark_count, name);
        if (r->planned->quarks[which] < 0)
            return lf_key_refuse("quarks", given, "one or two names from the job's \"quarks\"", r->error);
    }
    r->entry->quark = r->plan->quark_names[r->planned->quarks[0]];
    r->entry->antiquark = r->plan->quark_names[r->planned->quarks[1]];
    const lf_planned_quark *a = quark_of(r, 0), *b = quark_of(r, 1);
    if (lf_fermion_spins(a->params.action) != lf_fermion_spins(b->params.action))
        return LF_FAIL(r->error, LF_ERR_SPEC, "one quark is staggered and the other is not");
    if (memcmp(a->origin, b->origin, sizeof a->origin) != 0)
        return LF_FAIL(r->error, LF_ERR_SPEC, "the two quarks have their sources in different places");
    return LF_OK;
}

/* A channel that the entry has already is passed over. */
static lf_status add_channel(const reader *r, const char *name)
{
    const lf_planned_quark *quark = quark_of(r, 0);
    const int count = r->entry->channel_count;
    lf_hadron *hadron = &r->planned->hadrons[count];
    if (lf_hadron_named(name, lf_fermion_spins(quark->params.action), hadron, r->error))
        return LF_ERR_SPEC;
    if (hadron->kind == LF_SPIN_TASTE && !lf_options_given(quark->options, "spin-taste"))
        return LF_FAIL(r->error, LF_ERR_SPEC,
                       "%s needs a first quark with that operator at its source, by "
                       "\"spin_taste\": [%d, %d]",
                       hadron->name, hadron->numbers[0], hadron->numbers[1]);
    for (int i = 0; i < count; i++)
        if (strcmp(r->planned->hadrons[i].name, hadron->name) == 0)
            return LF_OK;
    r->planned->names[r->entry->channel_count++] = hadron->name;
    return LF_OK;
}

/* meson_i_i stands for the 16 diagonal mesons, and meson_i_j for all 256. The midpoint is only noted. */
static lf_status add_channels(const reader *r, const char *name)
{
    const bool is_all = lf_name_means(name, "meson_i_j");
    if (lf_name_means(name, "midpoint")) {
        r->planned->has_midpoint = true;
        return LF_OK;
    }
    if (!is_all && !lf_name_means(name, "meson_i_i"))
        return add_channel(r, name);
    for (int n = 0; n < 256; n += is_all ? 1 : 17) {
        char meson[32];
        snprintf(meson, sizeof meson, "meson_%d_%d", n / 16, n % 16);
        LF_TRY(add_channel(r, meson));
    }
    return LF_OK;
}

static lf_status read_channels(const reader *r)
{
    json_t *given = json_object_get(r->keys, "channels");
    r->planned->hadrons = calloc(MOST_CHANNELS, sizeof *r->planned->hadrons);
    r->entry->channels = r->planned->names = calloc(MOST_CHANNELS, sizeof *r->planned->names);
    if (!r->planned->hadrons || !r->planned->names)
        return LF_NO_MEMORY(r->error);
    for (size_t i = 0; !i || i < lf_list_size(given); i++) {
        const char *name = json_string_value(lf_list_item(given, i));
        if (!name)
            return lf_key_refuse("channels", given, "a list of at least one channel's name", r->error);
        LF_TRY(add_channels(r, name));
    }
    return LF_OK;
}

/* Three whole numbers, with or without quotes. */
static bool read_momentum(const json_t *given, int n[3])
{
    for (size_t k = 0; k < 3; k++) {
        const json_t *item = json_array_get(given, k);
        const char *text = json_string_value(item);
        double number = json_is_number(item) ? json_number_value(item) : NAN;
        if (text && *text && lf_scan_decimal(text, &number) != strlen(text))
            return false;
        if (!(fabs(number) <= 1 << 20) || fmod(number, 1) != 0)
            return false;
        n[k] = (int)number;
    }
    return json_array_size(given) == 3;
}

static lf_status read_momenta(const reader *r)
{
    json_t *given = json_object_get(r->keys, "momenta");
    const bool is_list = json_is_array(json_array_get(given, 0));
    const size_t count = is_list ? json_array_size(given) : 1;
    if (count > LF_MOST_MOMENTA)
        return LF_FAIL(r->error, LF_ERR_SPEC, "there are %zu momenta; the limit is %d", count,
                       LF_MOST_MOMENTA);
    r->entry->momenta = r->planned->momenta = calloc(3 * count, sizeof *r->planned->momenta);
    r->entry->momentum_count = (int)count;
    if (!r->planned->momenta)
        return LF_NO_MEMORY(r->error);
    for (size_t i = 0; given && !json_is_null(given) && i < count; i++) {
        const json_t *one = is_list ? json_array_get(given, i) : given;
        if (!read_momentum(one, r->planned->momenta + 3 * i))
            return lf_key_refuse("momenta", one, "a list of [x, y, z], in whole numbers", r->error);
    }
    return LF_OK;
}

/* By default the sink's links are smeared as those of the first quark's source. */
static lf_status read_sink(const reader *r)
{
    const lf_names allowed = lf_names_from("wuppertal wuppertal_links");
    json_t *keys = NULL, *links = json_object_get(quark_of(r, 0)->keys, "wuppertal_links");
    if (!json_is_null(json_object_get(r->keys, "sink")))
        LF_TRY(lf_key_object(r->keys, "sink", &allowed, "key", &keys, r->error));
    if (!keys)
        return LF_OK;
    if (links && !json_object_get(keys, "wuppertal_links") && json_object_set(keys, "wuppertal_links", links))
        return LF_NO_MEMORY(r->error);
    LF_TRY(lf_options_from_keys(keys, NULL, &r->planned->sink, r->error));
    if (!lf_options_given(r->planned->sink, "wuppertal"))
        return lf_key_refuse("wuppertal", NULL, "[ALPHA, STEPS], in every \"sink\"", r->error);
    return lf_source_check_options(r->planned->sink, r->error) ? LF_ERR_SPEC : LF_OK;
}

/* It comes after the channels that are contracted. The residual mass also needs the pion among those. */
static lf_status add_midpoint(const reader *r)
{
    const int *n = r->entry->momenta;
    if (quark_of(r, 0) != quark_of(r, 1) || quark_of(r, 0)->params.action != LF_FERMION_MOBIUS)
        return LF_FAIL(r->error, LF_ERR_SPEC,
                       "the channel midpoint is for one domain-wall quark with itself");
    if (r->entry->momentum_count > 1 || n[0] || n[1] || n[2] || r->planned->sink)
        return LF_FAIL(
            r->error, LF_ERR_SPEC,
            "the channel midpoint has no momentum and no smeared sink; give it an entry of its own");
    LF_TRY(add_channel(r, "meson_15_15"));
    while (strcmp(r->planned->hadrons[r->planned->pion].name, "meson_15_15") != 0)
        r->planned->pion++;
    lf_hadron *hadron = &r->planned->hadrons[r->entry->channel_count];
    *hadron = (lf_hadron){LF_MIDPOINT, {0}, "midpoint"};
    r->planned->names[r->entry->channel_count++] = hadron->name;
    return LF_OK;
}

static lf_status read_keys(const reader *r)
{
    LF_TRY(read_pair(r));
    LF_TRY(read_channels(r));
    LF_TRY(read_momenta(r));
    LF_TRY(read_sink(r));
    return r->planned->has_midpoint ? add_midpoint(r) : LF_OK;
}

static lf_status read_entry(lf_spectrum_plan *plan, json_t *given, lf_error *error)
{
    const lf_names allowed = lf_names_from("quarks channels momenta sink");
    const int index = plan->entry_count++;
    reader r = {plan, NULL, &plan->planned[index], &plan->entries[index], error};
    if (!json_is_object(given))
        return LF_FAIL(error, LF_ERR_SPEC, "expected an object with \"quarks\" and \"channels\"");
    LF_TRY(lf_keys_respell(given, &allowed, "key", &r.keys, error));
    const lf_status status = read_keys(&r);
    json_decref(r.keys);
    LF_TRY(status);
    r.entry->first_row = plan->row_count;
    plan->row_count += r.entry->channel_count * r.entry->momentum_count;
    if (plan->row_count > LF_MOST_ROWS)
        return LF_FAIL(error, LF_ERR_SPEC, "the channels and momenta make %d correlators; the limit is %d",
                       plan->row_count, LF_MOST_ROWS);
    return LF_OK;
}

lf_status lf_spectrum_read_entries(lf_spectrum_plan *plan, lf_error *error)
{
    json_t *all = json_object_get(plan->root, "correlators");
    const size_t count = lf_list_size(all);
    if (!count || count > LF_MOST_ENTRIES)
        return lf_key_refuse("correlators", all, "a list of 1 to 4096 objects", error);
    plan->planned = calloc(count, sizeof *plan->planned);
    plan->entries = calloc(count, sizeof *plan->entries);
    if (!plan->planned || !plan->entries)
        return LF_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const lf_status status = read_entry(plan, lf_list_item(all, i), error);
        if (status)
            return LF_FAIL(error, status, "correlators[%zu]: %s", i, error->message);
    }
    return LF_OK;
}
