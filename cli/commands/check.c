/* latforge check */
#include "cli/check/matrix.h"
#include "cli/commands/commands.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <stdio.h>
#include <stdlib.h>

static bool compiles(cli *c, const lf_variant *variant, verdict *v)
{
    const char *arch = cli_value(c, "arch");
    v->status = arch ? lf_variant_compile(c->context, variant, arch) : LF_OK;
    if (v->status)
        snprintf(v->failure, sizeof v->failure, "%s", lf_context_error(c->context));
    if (v->status == LF_ERR_ARGUMENT)
        cli_ok(c, v->status);
    return !v->status;
}

typedef enum { PASSED, FAILED, UNCOMPARED, OUTCOMES } outcome;
static const char *const outcome_names[OUTCOMES] = {"passed", "failed", "uncompared"};

static void say_passed(const cli *c, const lf_variant *variant, const verdict *v)
{
    cli_say(c, "ok      %s (", variant->name);
    if (!v->is_against_itself)
        cli_say(c, "error %.1e%s", v->error,
                v->has_reference  ? ", against its reference"
                : variant->is_own ? ", against its plainest form"
                                  : "");
    const lf_property *property;
    for (int i = 0; (property = lf_variant_property(variant, i)); i++)
        cli_say(c, "%s%s", i ? ", " : v->is_against_itself ? "" : "; ", property->name);
    cli_say(c, ")\n");
}

static void report(cli *c, const lf_variant *variant, outcome result, const verdict *v)
{
    static const char why_uncompared[] =
        "it writes all its outputs, but is its own plainest form, so there is nothing to compare it with; "
        "check another precision or order, or a stencil with --self-exchange xyzt, or give it \"properties\" "
        "or a \"reference\"";
    const char *message = result == FAILED ? v->failure : result == UNCOMPARED ? why_uncompared : NULL;
    json_t *properties = json_array();
    const lf_property *property;
    for (int i = 0; result == PASSED && (property = lf_variant_property(variant, i)); i++)
        json_array_append_new(properties, json_string(property->name));
    cli_append(c, "variants",
               json_pack("{ss sb ss so sf so so*}", "name", variant->name, "passed", result == PASSED,
                         "outcome", outcome_names[result], "error",
                         result != FAILED && v->is_against_itself ? json_null() : cli_number(v->error),
                         "tolerance", v->tolerance, "properties", properties, "message",
                         message ? cli_text(message) : NULL));
    if (result == PASSED)
        say_passed(c, variant, v);
    else
        cli_say(c, "%-8s%s: %s\n", result == FAILED ? "FAILED" : "ran", variant->name, message);
}

static void check_chosen(cli *c, const lf_variants *variants, const bool *chosen, const int *dims)
{
    int counts[OUTCOMES] = {0};
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        const lf_variant *variant = lf_variants_get(variants, i);
        if (!matrix_can_check(variant))
            cli_say(c, "skipped %s, which runs only inside a solver\n", variant->name);
        if ((chosen && !chosen[i]) || !matrix_can_check(variant))
            continue;
        verdict v = {0};
        const bool good = compiles(c, variant, &v) && matrix_check(c->context, variant, dims, &v);
        /* A missing compiler would fail every variant alike, so it ends the run instead. */
        if (v.status == LF_ERR_UNAVAILABLE)
            cli_ok(c, v.status);
        if (c->exit_status)
            return;
        const outcome result = !good                                                     ? FAILED
                               : v.is_against_itself && !lf_variant_property(variant, 0) ? UNCOMPARED
                                                                                         : PASSED;
        counts[result]++;
        report(c, variant, result, &v);
    }
    for (int i = 0; i < OUTCOMES; i++)
        cli_put(c, outcome_names[i], json_integer(counts[i]));
    cli_say(c, "%d passed, %d failed", counts[PASSED], counts[FAILED]);
    if (counts[UNCOMPARED])
        cli_say(c, ", %d not compared", counts[UNCOMPARED]);
    cli_say(c, "\n");
    if (counts[FAILED])
        cli_fail(c, EXIT_FAILED, "%d of %d variants failed", counts[FAILED],
                 counts[PASSED] + counts[FAILED] + counts[UNCOMPARED]);
}

static void run(cli *c)
{
    int dims[4] = {0};
    lf_variants *variants;
    lf_lattice *lattice;
    lf_options_coordinates(c->options, "dims", 0, dims);
    if (!cli_open(c, c->backend) || !cli_load_specs(c, &variants) ||
        (dims[0] && !cli_ok(c, lf_lattice_get(c->context, dims, &lattice))))
        return;
    cli_put(c, "backend", json_string(lf_context_describe(c->context)->backend_name));
    const bool pairwise = cli_has(c, "pairwise");
    bool *chosen = pairwise ? calloc(lf_variants_count(variants), sizeof *chosen) : NULL;
    if (pairwise && !(chosen && matrix_choose_pairwise(c->context, variants, chosen)))
        cli_fail(c, EXIT_FAILED, "out of host memory");
    else
        check_chosen(c, variants, chosen, dims[0] ? dims : NULL);
    free(chosen);
}

static const lf_option options[] = {
    {"dims", LF_OPTION_EXTENTS, "X,Y,Z,T",
     .help = "the lattice; by default 8,10,12,14 and 6,2,10,2 for each rank"},
    {"pairwise", LF_OPTION_SWITCH, .help = "only enough variants to cover every pair of spec values"},
    {"arch", LF_OPTION_TEXT, "sm_NN", .help = "also compile each variant with NVRTC, which needs no GPU"},
    {0},
};

const cli_command cli_check = {
    "check",
    "SPEC...",
    "Run each variant of the specs against its plain reference, and test its properties",
    run,
    SPEC_FILES,
    .least_operands = 1,
    .options = options};
