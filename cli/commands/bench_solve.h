/* latforge bench --solve */
#ifndef CLI_COMMANDS_BENCH_SOLVE_H
#define CLI_COMMANDS_BENCH_SOLVE_H

#include "cli/cli.h"

enum { CLI_MOST_TIMED_SOLVES = 1000 };

/* Times HISQ solves on that gauge file, and checks their solutions. */
void cli_bench_solve(cli *c);

#endif
