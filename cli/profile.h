/* The table of --profile. */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "cli/cli.h"

/* Prints the calls, time and rates of each kernel, and puts them into the result. */
void cli_report_profile(cli *c);

#endif
