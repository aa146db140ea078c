/* latforge precompile */
#include "cli/cli.h"

#include <inttypes.h>
#include <limits.h>

static void run(cli *c)
{
    const char *arch = cli_value(c, "--arch", 0);
    lf_lattice_params job = {.size = sizeof job, .division = c->division};
    lf_variants *variants;
    if (!arch || !cli_has(c, "--dims")) {
        cli_fail(c, EXIT_USAGE,
                 "precompile needs the job's --dims X,Y,Z,T and its GPU's --arch, such as sm_90");
        return;
    }
    if (!cli_extents(c, "--dims", job.dims) || !cli_open(c, LF_BACKEND_HOST) ||
        !cli_load_specs_for(c, job.dims, &variants))
        return;
    const lf_context_info *info = lf_context_describe(c->context);
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        const lf_variant *variant = lf_variants_get(variants, i);
        if ((int)(i % (size_t)info->ranks) == info->rank &&
            !cli_ok(c, lf_variant_precompile(c->context, variant, &job, arch)))
            return;
        cli_append(c, "variants", json_string(variant->name));
        cli_say(c, "%s\n", variant->name);
    }
    int64_t compiled;
    if (!cli_total(c, info->kernels_compiled, &compiled))
        return;
    cli_put(c, "kernels_compiled", json_integer(compiled));
    cli_say(c, "%" PRId64 " builds were compiled; the cache had any others\n", compiled);
}

static const cli_option options[] = {
    {"--dims", "X,Y,Z,T", "the job's lattice; required", false},
    {"--arch", "sm_NN", "the job's GPU; required", false},
    {0},
};

const cli_command cli_precompile = {"precompile",
                                    "SPEC...",
                                    "Fill the kernel cache for a GPU job, on a machine that needs no GPU",
                                    1,
                                    INT_MAX,
                                    options,
                                    run};
