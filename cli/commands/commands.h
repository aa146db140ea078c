/* The commands, each of which has a file here. */
#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "cli/cli.h"

extern const cli_command cli_gen, cli_kernels, cli_check, cli_bench, cli_info, cli_solve, cli_eigen,
    cli_precompile, cli_gaugefix, cli_generate, cli_hmc, cli_smear, cli_flow, cli_spectrum, cli_convert,
    cli_cache;

/* The command "precompile JOB", for a command that is one of the library's jobs. */
cli_command cli_precompile_job(const cli_command *job);

#endif
