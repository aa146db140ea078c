/* latforge bench --forces */
#ifndef CLI_COMMANDS_BENCH_FORCES_H
#define CLI_COMMANDS_BENCH_FORCES_H

#include "cli/cli.h"

/* Times the forces of molecular dynamics on that gauge file, and checks each against its action. */
void cli_bench_forces(cli *c);

#endif
