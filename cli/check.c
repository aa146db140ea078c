/* latforge check */
#include "cli/cli.h"
#include "tests/matrix/matrix.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static bool compiles(cli *c, const lf_variant *variant, verdict *v)
{
    const char *arch = cli_value(c, "--arch", 0);
    v->status = arch ? lf_variant_compile(c->context, variant, arch) : LF_OK;
    if (v->status)
        snprintf(v->failure, sizeof v->failure, "%s", lf_context_error(c->context));
    if (v->status == LF_ERR_ARGUMENT)
        cli_ok(c, v->status);
    return !v->status;
}

static void check_chosen(cli *c, const lf_variants *variants, const bool *chosen, const int *dims)
{
    int passed = 0, failed = 0;
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        const lf_variant *variant = lf_variants_get(variants, i);
        if (!trial_is_possible(variant))
            cli_say(c, "skipped %s, which runs only inside a solver\n", variant->name);
        if ((chosen && !chosen[i]) || !trial_is_possible(variant))
            continue;
        verdict v = {0};
        const bool good = compiles(c, variant, &v) && matrix_check(c->context, variant, dims, &v);
        /* A missing compiler would fail every variant alike, so it ends the run instead. */
        if (v.status == LF_ERR_UNAVAILABLE)
            cli_ok(c, v.status);
        if (c->exit_status)
            return;
        ++*(good ? &passed : &failed);
        cli_append(c, "variants",
                   json_pack("{ss sb so sf so*}", "name", variant->name, "passed", good, "error",
                             cli_number(v.error), "tolerance", v.tolerance, "message",
                             good ? NULL : cli_text(v.failure)));
        if (good)
            cli_say(c, "ok      %s (error %.1e%s)\n", variant->name, v.error,
                    variant->is_own ? ", against its plainest form" : "");
        else
            cli_say(c, "FAILED  %s: %s\n", variant->name, v.failure);
    }
    cli_put(c, "passed", json_integer(passed));
    cli_put(c, "failed", json_integer(failed));
    cli_say(c, "%d passed, %d failed\n", passed, failed);
    if (failed)
        cli_fail(c, EXIT_FAILED, "%d of %d variants failed", failed, passed + failed);
}

static void run(cli *c)
{
    int dims[4] = {0};
    lf_variants *variants;
    lf_lattice *lattice;
    if (!cli_extents(c, "--dims", dims) || !cli_open(c, c->backend) ||
        !cli_load_specs_for(c, dims, &variants) ||
        (dims[0] && !cli_ok(c, lf_lattice_get(c->context, dims, &lattice))))
        return;
    cli_put(c, "backend", json_string(lf_context_describe(c->context)->backend_name));
    const bool pairwise = cli_has(c, "--pairwise");
    bool *chosen = pairwise ? calloc(lf_variants_count(variants), sizeof *chosen) : NULL;
    if (pairwise && !(chosen && matrix_choose_pairwise(c->context, variants, chosen)))
        cli_fail(c, EXIT_FAILED, "out of host memory");
    else
        check_chosen(c, variants, chosen, dims[0] ? dims : NULL);
    free(chosen);
}

static const cli_option options[] = {
    {"--dims", "X,Y,Z,T", "the lattice; by default 8,10,12,14 and 6,2,10,2 for each rank", false},
    {"--pairwise", NULL, "only enough variants to cover every pair of spec values", false},
    {"--arch", "sm_NN", "also compile each variant with NVRTC, which needs no GPU", false},
    {0},
};

const cli_command cli_check = {
    "check", "SPEC...", "Run each variant of the specs against its plain reference", 1, INT_MAX,
    options, run};
