/* From the words of a command line to options and inputs, and the help that lists them. */
#ifndef CLI_COMMAND_LINE_H
#define CLI_COMMAND_LINE_H

#include "cli/cli.h"

/* Reads the words for c->command, of which the first is its name. Fails the run at the first mistake. */
bool cli_parse(cli *c, int count, char **words);

/* The name of the choice at `place` among those of the command's option. */
const char *cli_choice_name(const cli *c, const char *option, unsigned place);

/* Prints the usage and the options of c->command. */
void cli_print_help(cli *c, FILE *to);

#endif
