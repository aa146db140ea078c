#include "qcd/jobs/hmc/plan.h"

#include "qcd/dirac/quark_options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const lf_sea_family *const families[] = {&lf_hisq_family, &lf_wilson_family, NULL};

/* By default the gauge action takes this many steps for each of the quarks', as in MILC's 3G1F. */
enum { GAUGE_STEPS_PER_QUARK_STEP = 3 };

/* A choice's place in its list is the value of its enumerator. The formats are those that keep a chain. */
static const char *const starts[] = {"cold", "hot", NULL};
static const char *const integrators[] = {"omelyan", "leapfrog", "fourth-order", NULL};
static const char *const gauge_actions[] = {"wilson", "symanzik", "one-loop", "one-loop-hisq", NULL};
static const char *const formats[] = {"nersc", "ildg", "scidac", NULL};

const lf_option lf_hmc_options[] = {
    {"job", LF_OPTION_PATH, "JOB.json", "the action, and any of the options: a file, or the JSON itself",
     .is_required = true, .is_operand = true, .is_input = true},
    {"start", LF_OPTION_PATH, "cold|hot|FILE", "unit links, random ones, or a file, whose chain goes on",
     "cold", starts, .expected = "cold, hot or the path of a file"},
    {"dims", LF_OPTION_EXTENTS, "X,Y,Z,T",
     .help = "the extents of the lattice; required without a file to start from"},
    {"nc", LF_OPTION_INTEGER, "N", "the number of colours", "3", .least = 2, .most = INT_MAX},
    {"trajectories", LF_OPTION_INTEGER, "N", "how many to add to the chain", "10", .most = INT_MAX},
    {"thermalise", LF_OPTION_INTEGER, "N",
     "the chain's first N are always accepted, and left out of the means", "0", .most = INT_MAX},
    {"length", LF_OPTION_REAL, "T", "of a trajectory, in MILC's time", "1", LF_POSITIVE},
    {"integrator", LF_OPTION_CHOICE, .help = "a step has two forces, one or five", "omelyan", integrators},
    {"steps", LF_OPTION_INTEGER, "N",
     "in a trajectory; beside quarks, the gauge action takes three times as many", "10", .least = 1,
     .most = LF_MOST_JOB_STEPS},
    {"seed", LF_OPTION_SEED, "S", .help = "of the random numbers; a chain that goes on keeps its own", "1"},
    {"condensate", LF_OPTION_INTEGER, "N", "noise vectors for each quark's condensate after each trajectory",
     "0", .most = 1024},
    {"save", LF_OPTION_PATH, "FILE", "write the last links there, also if the run is stopped",
     .is_incidental = true},
    {"save-every", LF_OPTION_INTEGER, "N",
     "also write every N-th trajectory's links, as FILE.000100 and so on", .least = 1, .most = INT_MAX,
     .is_incidental = true},
    {"format", LF_OPTION_CHOICE, .help = "of those files, which are in double precision", "nersc", formats,
     .is_incidental = true},
    {"ignore-checksum", LF_OPTION_SWITCH,
     .help = "warn of a checksum or header mismatch instead of stopping"},
    {0},
};

static const lf_option gauge_options[] = {
    {"action", LF_OPTION_CHOICE, .help = "the gauge action", "wilson", gauge_actions},
    {"beta", LF_OPTION_REAL, "B", "the weight of a plaquette", .most = 1e6, .expected = "0 to 1e6",
     .is_required = true},
    {"u0", LF_OPTION_REAL, "U", "the tadpole factor", "1", .least = 0.1, .most = 1, .expected = "0.1 to 1"},
    {"flavours", LF_OPTION_INTEGER, "N", "in the coefficients of one-loop-hisq", .most = 65536},
    {"rectangle", LF_OPTION_REAL, "C", "is added to the rectangles' coefficient", .least = -1e6, .most = 1e6,
     .expected = "-1e6 to 1e6"},
    {"twisted", LF_OPTION_REAL, "C", "is added to the twisted loops' coefficient", .least = -1e6, .most = 1e6,
     .expected = "-1e6 to 1e6"},
    {0},
};

static const lf_option quark_options[] = {
    {"flavours", LF_OPTION_INTEGER, "N", "how many have this mass", .least = 1, .most = 1024,
     .is_required = true},
    {0},
};

static const lf_option time_scale_options[] = {
    {"integrator", LF_OPTION_CHOICE, .help = "of this term", .choices = integrators},
    {"steps", LF_OPTION_INTEGER, "N", "of this term in a trajectory", .least = 1, .most = LF_MOST_JOB_STEPS},
    {0},
};

static lf_status add_rows(lf_options *options, const lf_option *rows, lf_error *error)
{
    for (; rows && rows->name; rows++)
        LF_TRY(lf_options_blame(options, lf_options_add(options, rows), "", error));
    return LF_OK;
}

static lf_status create_options(const char *name, const lf_option *rows, lf_options **options,
                                lf_error *error)
{
    return lf_options_create(name, LF_AS_KEYWORDS, options) ? LF_NO_MEMORY(error)
                                                            : add_rows(*options, rows, error);
}

/* Sets the options from an object, which may also have the `other_keys`. The caller releases `keys`, a copy
 * of it in the standard spelling, even after a failure. */
static lf_status read_object(json_t *object, lf_options *options, const char *other_keys, json_t **keys,
                             lf_error *error)
{
    lf_names allowed = lf_names_from(other_keys);
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(options, i)); i++)
        lf_names_add(&allowed, lf_keyword_of(row).text);
    *keys = NULL;
    LF_TRY(lf_keys_respell(object, &allowed, "key", keys, error));
    LF_TRY(lf_options_set_keys(options, *keys, NULL, error));
    return lf_options_blame(options, lf_options_check(options), "", error);
}

static lf_status set_default(lf_options *options, const char *name, const char *text, lf_error *error)
{
    return lf_options_blame(options, lf_options_set_default(options, name, text), name, error);
}

static lf_status set_default_number(lf_options *options, const char *name, uint64_t number, lf_error *error)
{
    char text[32];
    snprintf(text, sizeof text, "%llu", (unsigned long long)number);
    return set_default(options, name, text, error);
}

static lf_status inherit_time_scale(const lf_hmc_plan *plan, lf_options *options, uint64_t steps,
                                    lf_error *error)
{
    LF_TRY(set_default(options, "integrator", lf_options_text(plan->command, "integrator", 0), error));
    return set_default_number(options, "steps", steps < LF_MOST_JOB_STEPS ? steps : LF_MOST_JOB_STEPS, error);
}

/* The family decides which keys the quark may have, so its action is read first. */
static lf_status find_family(json_t *object, const lf_sea_family **family, lf_error *error)
{
    const char *key;
    json_t *value, *action = NULL;
    json_object_foreach (object, key, value)
        action = lf_name_means(key, "action") ? value : action;
    lf_names names = {0};
    for (const lf_sea_family *const *f = families; *f; f++)
        for (int i = 0; lf_action_options->choices[i]; i++) {
            const char *name = lf_action_options->choices[i];
            if (!((*f)->actions >> i & 1))
                continue;
            lf_names_add(&names, name);
            *family = json_is_string(action) && lf_name_means(json_string_value(action), name) ? *f : *family;
        }
    if (*family)
        return LF_OK;
    lf_text allowed = {0};
    lf_names_print(&allowed, &names);
    const lf_status status = allowed.failed
                                 ? LF_NO_MEMORY(error)
                                 : lf_key_refuse("action", action, lf_text_string(&allowed), error);
    lf_text_free(&allowed);
    return status;
}

static lf_status create_quark_options(lf_sea_quark *quark, lf_error *error)
{
    LF_TRY(create_options("the quark", quark_options, &quark->options, error));
    lf_names honoured = lf_names_from(quark->family->solve_options);
    lf_names_add(&honoured, "action");
    const lf_option *row;
    for (int i = 0; (row = lf_job_option("solve", i)); i++)
        if (lf_names_find(&honoured, row->name))
            LF_TRY(lf_options_blame(quark->options, lf_options_add(quark->options, row), "", error));
    LF_TRY(add_rows(quark->options, quark->family->options, error));
    return add_rows(quark->options, time_scale_options, error);
}

static lf_status read_quark(const lf_hmc_plan *plan, lf_sea_quark *quark, json_t *object, lf_error *error)
{
    if (!json_is_object(object))
        return lf_key_refuse("quarks", object, "a list of objects, each with an action and flavours", error);
    LF_TRY(find_family(object, &quark->family, error));
    LF_TRY(create_quark_options(quark, error));
    lf_options *options = quark->options;
    json_t *keys;
    lf_status status = read_object(object, options, "action", &keys, error);
    if (!status)
        status = lf_options_expect_one_mass(options, keys, error);
    json_decref(keys);
    LF_TRY(status);
    lf_quark_params params = {.size = sizeof params};
    LF_TRY(lf_options_blame(options, lf_options_quark_params(options, &params), "theta", error));
    LF_TRY(inherit_time_scale(plan, options, lf_options_integer(plan->command, "steps"), error));
    return quark->family->check ? quark->family->check(options, error) : LF_OK;
}

static lf_status read_quarks(lf_hmc_plan *plan, json_t *list, lf_job_place *place, lf_error *error)
{
    if (lf_list_size(list) > LF_MOST_SEA_QUARKS)
        return lf_key_refuse("quarks", list, "a list of up to 64 quarks", error);
    for (int i = 0; i < (int)lf_list_size(list); i++) {
        *place = (lf_job_place){"quarks", plan->quark_count++};
        LF_TRY(read_quark(plan, &plan->quarks[i], lf_list_item(list, (size_t)i), error));
    }
    *place = (lf_job_place){0};
    return LF_OK;
}

/* Whether a path is closed depends on the lattice, which is not known yet. */
static lf_status read_loops(lf_hmc_plan *plan, json_t *loops, lf_error *error)
{
    static const char expected[] =
        "an object of up to 4096 paths with their coefficients, such as {\"xxyyXXYY\": 0.01}";
    const size_t count = json_object_size(loops);
    if (loops && !json_is_null(loops) && (!json_is_object(loops) || count > LF_MOST_JOB_LOOPS))
        return lf_key_refuse("loops", loops, expected, error);
    plan->loops = calloc(count + 1, sizeof *plan->loops);
    plan->weights = calloc(count + 1, sizeof *plan->weights);
    if (!plan->loops || !plan->weights)
        return LF_NO_MEMORY(error);
    const char *path;
    json_t *coefficient;
    json_object_foreach (loops, path, coefficient) {
        if (!json_is_number(coefficient) || !*path || path[strspn(path, "xyztXYZT")])
            return lf_key_refuse("loops", loops, expected, error);
        plan->loops[plan->loop_count] = path;
        plan->weights[plan->loop_count++] =
            lf_options_real(plan->gauge, "beta") * json_number_value(coefficient);
    }
    return LF_OK;
}

/* A key that the action would ignore is more likely a mistake than not. */
static lf_status check_gauge_keys(const lf_options *o, lf_error *error)
{
    const uint64_t kind = lf_options_integer(o, "action");
    const char *unused = kind == LF_GAUGE_WILSON && lf_options_real(o, "u0") != 1            ? "u0"
                         : kind != LF_GAUGE_ONE_LOOP_HISQ && lf_options_given(o, "flavours") ? "flavours"
                                                                                             : NULL;
    return unused ? LF_BAD_KEY(error, unused, "%s does not apply to the gauge action %s", unused,
                               lf_options_text(o, "action", 0))
                  : LF_OK;
}

static lf_status read_gauge(lf_hmc_plan *plan, json_t *object, lf_job_place *place, lf_error *error)
{
    if (!json_is_object(object))
        return lf_key_refuse("gauge", object, "an object such as {\"action\": \"wilson\", \"beta\": 6.0}",
                             error);
    *place = (lf_job_place){"gauge", 0};
    LF_TRY(create_options("the gauge action", gauge_options, &plan->gauge, error));
    LF_TRY(add_rows(plan->gauge, time_scale_options, error));
    LF_TRY(read_object(object, plan->gauge, "loops", &plan->gauge_keys, error));
    LF_TRY(check_gauge_keys(plan->gauge, error));
    uint64_t flavours = 0, steps = plan->quark_count ? 0 : lf_options_integer(plan->command, "steps");
    for (const lf_sea_quark *q = plan->quarks; q < plan->quarks + plan->quark_count; q++) {
        const int own =
            q->family->most_steps ? q->family->most_steps(q->options) : lf_time_scale_of(q->options).steps;
        const uint64_t finer = GAUGE_STEPS_PER_QUARK_STEP * (uint64_t)own;
        steps = finer > steps ? finer : steps;
        flavours += lf_options_integer(q->options, "flavours");
    }
    LF_TRY(inherit_time_scale(plan, plan->gauge, steps, error));
    if (lf_options_integer(plan->gauge, "action") == LF_GAUGE_ONE_LOOP_HISQ)
        LF_TRY(set_default_number(plan->gauge, "flavours", flavours, error));
    return read_loops(plan, json_object_get(plan->gauge_keys, "loops"), error);
}

/* The keys are checked as options of their own, so that a message spells them as the file does. */
static lf_status read_job_options(lf_hmc_plan *plan, json_t *root, lf_options **own, json_t **keys,
                                  lf_error *error)
{
    LF_TRY(create_options("the job", lf_hmc_options + 1, own, error));
    LF_TRY(read_object(root, *own, "gauge quarks", keys, error));
    for (const lf_option *row = lf_hmc_options + 1; row->name; row++)
        if (lf_options_given(*own, row->name) && !lf_options_given(plan->command, row->name))
            LF_TRY(lf_options_blame(
                plan->command, lf_options_set(plan->command, row->name, lf_options_text(*own, row->name, 0)),
                lf_keyword_of(row).text, error));
    if (lf_options_given(plan->command, "save-every") && !lf_options_given(plan->command, "save"))
        return LF_BAD_KEY(error, "save_every", "save_every needs save, the name of the files");
    return LF_OK;
}

static lf_status read_root(void *data, json_t *root, lf_job_place *place, lf_error *error)
{
    lf_hmc_plan *plan = data;
    if (!json_is_object(root))
        return LF_FAIL(error, LF_ERR_SPEC,
                       "a job is an object with the key \"gauge\", and perhaps \"quarks\"");
    lf_options *own = NULL;
    json_t *keys = NULL;
    lf_status status = read_job_options(plan, root, &own, &keys, error);
    if (!status)
        status = read_quarks(plan, json_object_get(keys, "quarks"), place, error);
    if (!status)
        status = read_gauge(plan, json_object_get(keys, "gauge"), place, error);
    lf_options_destroy(own);
    json_decref(keys);
    return status;
}

static lf_status make_record(lf_hmc_plan *plan, lf_error *error)
{
    json_t *gauge = lf_options_as_keys(plan->gauge), *quarks = json_array();
    int failed =
        plan->loop_count && json_object_set(gauge, "loops", json_object_get(plan->gauge_keys, "loops"));
    for (int i = 0; i < plan->quark_count; i++)
        failed |= json_array_append_new(quarks, lf_options_as_keys(plan->quarks[i].options));
    json_t *record = json_pack("{so so sf}", "gauge", gauge, "quarks", quarks, "length",
                               lf_options_real(plan->command, "length"));
    return lf_job_file_print(&plan->record, record, failed, error);
}

lf_status lf_hmc_plan_parse(lf_hmc_plan *plan, const lf_text *bytes, const char *origin, lf_options *command,
                            lf_error *error)
{
    plan->command = command;
    LF_TRY(lf_job_file_parse(bytes, origin, read_root, plan, error));
    return make_record(plan, error);
}

void lf_hmc_plan_free(lf_hmc_plan *plan)
{
    for (int i = 0; i < plan->quark_count; i++)
        lf_options_destroy(plan->quarks[i].options);
    lf_options_destroy(plan->gauge);
    json_decref(plan->gauge_keys);
    free(plan->loops);
    free(plan->weights);
    lf_text_free(&plan->record);
    *plan = (lf_hmc_plan){0};
}
