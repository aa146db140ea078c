#include "cli/ranks.h"

#include "cli/report.h"
#include "cli/setup.h"

#include <latforge/context.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const char operands[] = "the files or words after the command";

static enum { NOT_COMPARED, AGREED, REFUSED } agreement;

typedef struct {
    int exit_status;
    char task[28];
    char message[992];
} state;

typedef struct {
    cli *c;
    const char *task;
    int ranks;
    void *all; /* room for each rank's state */
} comparison;

static uLong add_text(uLong hash, const char *text)
{
    return crc32_z(hash, (const Bytef *)text, strlen(text) + 1);
}

/* The library spells equal values alike, so 0.50 is 5e-1 and 4x4 is 4,4. */
static uLong hash_option(const cli *c, const lf_option *row)
{
    if (row->type == LF_OPTION_SWITCH || row->is_input)
        return row->is_input ? (uLong)lf_options_given(c->options, row->name) : cli_has(c, row->name);
    uLong hash = 0;
    const char *value;
    for (int i = 0; (value = lf_options_text(c->options, row->name, i)); i++)
        hash = add_text(hash, value);
    return hash;
}

/* Ranks may name a gauge file differently. The library checks that they read the same. */
static uLong hash_inputs(const cli *c)
{
    uLong hash = 0;
    for (int i = 0; i < c->input_count; i++)
        hash = add_text(hash, c->command->inputs == ONE_GAUGE_FILE ? "" : c->inputs[i]);
    return hash;
}

static bool compare_hash(const comparison *k, uLong hash, const char *what)
{
    const uLong *all = k->all;
    if (!cli_ok(k->c, lf_context_gather(k->c->context, &hash, k->all, sizeof hash)))
        return false;
    for (int rank = 1; rank < k->ranks; rank++)
        if (all[rank] != all[0])
            return cli_fail(k->c, EXIT_FAILED,
                            "the ranks' command lines must agree, but ranks 0 and %d differ in %s", rank,
                            what);
    return true;
}

static void compare_options(const comparison *k)
{
    const cli *c = k->c;
    const lf_option *row;
    for (int i = 0; (row = lf_options_row(c->options, i)); i++) {
        const char *what = row->is_operand ? operands : lf_options_label(c->options, row->name);
        if (!row->may_differ && !compare_hash(k, hash_option(c, row), what))
            return;
    }
}

static const char *own_message(const cli *c)
{
    const char *message = json_string_value(json_object_get(c->output, "error"));
    return message ? message : "";
}

/* The first rank alone prints, so it needs the others' messages. */
static bool gather_states(const comparison *k)
{
    state own = {.exit_status = k->c->exit_status};
    snprintf(own.task, sizeof own.task, "%s", k->task);
    snprintf(own.message, sizeof own.message, "%s", own_message(k->c));
    const lf_status status = lf_context_gather(k->c->context, &own, k->all, sizeof own);
    return !status || cli_ok(k->c, status);
}

static bool compare_states(const comparison *k)
{
    cli *c = k->c;
    const state *all = k->all;
    if (!gather_states(k))
        return false;
    for (int rank = 0; rank < k->ranks; rank++)
        if (all[rank].exit_status)
            return cli_fail(c, all[rank].exit_status, "rank %d: %s", rank, all[rank].message);
    for (int rank = 1; rank < k->ranks; rank++)
        if (strcmp(all[rank].task, all[0].task) != 0)
            return cli_fail(c, EXIT_FAILED,
                            "the ranks' command lines must agree, but ranks 0 and %d differ: %s and %s", rank,
                            all[0].task, all[rank].task);
    return true;
}

static void compare_command_lines(const comparison *k)
{
    const cli *c = k->c;
    /* Help has no parsed options. */
    if (compare_states(k) && c->is_parsed && compare_hash(k, hash_inputs(c), operands))
        compare_options(k);
}

/* The first rank may have failed only because another left, so the other's cause and status take its place.
 */
static void hear_failures(const comparison *k)
{
    const state *all = k->all;
    const bool has_gathered = gather_states(k);
    for (int rank = 1; has_gathered && k->c->is_first && rank < k->ranks; rank++) {
        if (!all[rank].exit_status || strcmp(all[rank].message, all[0].message) == 0)
            continue;
        const bool is_told = strstr(own_message(k->c), all[rank].message);
        k->c->exit_status = is_told ? all[rank].exit_status : EXIT_DONE;
        if (!is_told)
            cli_fail(k->c, all[rank].exit_status, "rank %d: %s", rank, all[rank].message);
        return;
    }
}

/* The context only carries messages, so it takes nothing from the command line, which may be wrong. */
static void with_all_ranks(cli *c, const char *task, void (*step)(const comparison *))
{
    const int ranks = lf_world_size();
    if (ranks == 1)
        return;
    const lf_context_params params = {
        .size = sizeof params, .backend = LF_BACKEND_HOST, .tuning = LF_TUNING_OFF, .no_jit = true};
    const comparison k = {c, task, ranks, calloc((size_t)ranks, sizeof(state))};
    const lf_status status = lf_context_create(&params, &c->context);
    if (status)
        cli_ok(c, status);
    else if (!k.all)
        cli_fail(c, EXIT_FAILED, "out of host memory");
    else
        step(&k);
    free(k.all);
    cli_close(c);
}

bool cli_ranks_agree_on(cli *c, const char *request)
{
    if (agreement == NOT_COMPARED) {
        with_all_ranks(c, request, compare_command_lines);
        agreement = c->exit_status ? REFUSED : AGREED;
    }
    return !c->exit_status;
}

bool cli_ranks_agree(cli *c)
{
    return cli_ranks_agree_on(c, c->command ? c->command->name : "");
}

void cli_ranks_finish(cli *c)
{
    cli_close(c);
    cli_ranks_agree(c);
    if (agreement == AGREED)
        with_all_ranks(c, "", hear_failures);
}
