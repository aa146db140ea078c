/* The latforge program. */
#include "cli/command_line.h"
#include "cli/commands/commands.h"
#include "cli/profile.h"
#include "cli/ranks.h"
#include "cli/report.h"
#include "cli/signals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cli_command *const commands[] = {
    &cli_solve, &cli_spectrum, &cli_eigen,      &cli_gaugefix, &cli_generate, &cli_hmc,
    &cli_smear, &cli_flow,     &cli_info,       &cli_convert,  &cli_gen,      &cli_kernels,
    &cli_check, &cli_bench,    &cli_precompile, &cli_cache,    NULL};

static void print_overview(FILE *to)
{
    fprintf(to, "Usage: latforge COMMAND [options]\n\n");
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(to, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fprintf(to, "\nlatforge COMMAND --help lists a command's options.\n"
                "Exit status: 0 done, 1 the job failed, 2 bad usage or bad input.\n");
}

/* --help and --json count even on a command line that cannot be parsed. */
static bool has_switch(int argc, char **argv, const char *name)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return false;
}

static const cli_command *find_command(const char *name)
{
    const cli_command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static void dispatch(cli *c, int argc, char **argv)
{
    static cli_command with_job;
    c->command = argc > 1 ? find_command(argv[1]) : NULL;
    if (c->command == &cli_precompile && argc > 2 && lf_job_option(argv[2], 0)) {
        c->job = find_command(argv[2]);
        with_job = cli_precompile_job(c->job);
        c->command = &with_job;
        argc--;
        argv++;
    }
    const bool wants_help = has_switch(argc, argv, "--help") || has_switch(argc, argv, "-h");
    c->as_json = has_switch(argc, argv, "--json");
    FILE *for_people = c->as_json ? stderr : stdout;
    if (wants_help) {
        if (!cli_ranks_agree_on(c, "--help"))
            return;
        if (c->command)
            cli_print_help(c, for_people);
        else
            print_overview(for_people);
    } else if (c->command) {
        if (cli_parse(c, argc - 1, argv + 1))
            c->command->run(c);
    } else if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        if (cli_ranks_agree_on(c, "--version"))
            printf("latforge %s\n", lf_version());
    } else {
        cli_fail(c, EXIT_USAGE, "%s%s", argc > 1 ? "unknown command " : "no command given",
                 argc > 1 ? argv[1] : "");
        print_overview(stderr);
    }
}

/* Only the stream goes quiet. The descriptor stays, for what MPI or a crash has to say. */
static bool silence_errors(void)
{
    FILE *nowhere = fopen("/dev/null", "we");
    stderr = nowhere ? nowhere : stderr;
    return nowhere;
}

int main(int argc, char **argv)
{
    cli_guard_streams();
    cli c = {.output = json_object(), .is_first = lf_world_rank() == 0};
    /* All ranks have the same results and hear of each other's errors, so the first speaks for them. */
    if (!c.is_first && !(freopen("/dev/null", "w", stdout) && silence_errors()))
        return EXIT_FAILED;
    dispatch(&c, argc, argv);
    if (c.profile)
        cli_report_profile(&c);
    cli_ranks_finish(&c);
    if (c.as_json) {
        cli_put_record(&c);
        json_dumpf(c.output, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(17));
        putchar('\n');
    }
    cli_end_output(&c);
    json_decref(c.output);
    free(c.inputs);
    lf_options_destroy(c.options);
    return c.exit_status;
}
