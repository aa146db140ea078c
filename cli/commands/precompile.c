/* latforge precompile */
#include "cli/commands/commands.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <inttypes.h>

static void run(cli *c)
{
    const char *arch = cli_value(c, "arch");
    lf_lattice_params job = {.size = sizeof job, .division = c->division};
    lf_variants *variants;
    lf_options_coordinates(c->options, "dims", 0, job.dims);
    if (!cli_open(c, LF_BACKEND_HOST) || !cli_load_specs(c, &variants))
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

static const lf_option options[] = {
    {"dims", LF_OPTION_EXTENTS, "X,Y,Z,T", "the job's lattice", .is_required = true},
    {"arch", LF_OPTION_TEXT, "sm_NN", "the job's GPU, such as sm_90", .is_required = true},
    {0},
};

const cli_command cli_precompile = {"precompile",
                                    "SPEC...",
                                    "Fill the kernel cache for a GPU job, on a machine that needs no GPU",
                                    run,
                                    SPEC_FILES,
                                    .least_operands = 1,
                                    .options = options};
