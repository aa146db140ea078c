#include "cli/profile.h"

#include "cli/report.h"

#include <inttypes.h>

/* A kernel that states no flops or no bytes has no rate. */
static void say_rate(const cli *c, double rate)
{
    if (rate > 0)
        cli_say(c, " %9.1f", rate);
    else
        cli_say(c, " %9s", "-");
}

static void report_entry(cli *c, const lf_profile_entry *e, double total)
{
    cli_append(c, "profile",
               json_pack("{ss ss* sI sf sf sf sf sf}", "name", e->name, "expression",
                         *e->expression ? e->expression : NULL, "calls", (json_int_t)e->calls, "seconds",
                         e->seconds, "flops", e->flops, "bytes", e->bytes, "gflops", e->gflops, "gbs",
                         e->gbs));
    cli_say(c, "%9" PRId64 " %10.6f %5.1f%% %10.1f", e->calls, e->seconds,
            total > 0 ? 100 * e->seconds / total : 0, 1e6 * e->seconds / (double)e->calls);
    say_rate(c, e->gflops);
    say_rate(c, e->gbs);
    cli_say(c, "  %s%s%s\n", e->name, *e->expression ? " " : "", e->expression);
}

void cli_report_profile(cli *c)
{
    size_t count;
    /* A job that has failed still shows where its time went, so only this call's status counts. */
    const lf_status status = lf_profile_collect(c->profile, &count);
    if (status) {
        cli_ok(c, status);
        return;
    }
    const lf_context_info *info = lf_context_describe(c->context);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += lf_profile_get(c->profile, i)->seconds;
    cli_put(c, "profile", json_array());
    cli_say(c, "\nKernels took %.6f s on %s%s, beside %.3f s compiling and %.3f s tuning.\n", total,
            info->device_name, info->ranks > 1 ? ", for the first rank" : "", info->compile_seconds,
            info->tune_seconds);
    cli_say(c, "%9s %10s %6s %10s %9s %9s  %s\n", "calls", "seconds", "share", "us a call", "Gflop/s", "GB/s",
            "kernel");
    for (size_t i = 0; i < count; i++)
        report_entry(c, lf_profile_get(c->profile, i), total);
}
