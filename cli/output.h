/* Keeping the program's outputs from destroying what is there. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/cli.h"

/* Fails if the option names the file `links`, which may be NULL. */
bool cli_keeps_apart(cli *c, const char *option, const char *links);

/* Fails if `output`, which may be NULL, is the first operand and that holds more than was read. */
bool cli_may_replace(cli *c, const char *output, const lf_read_report *input);

/* Replaces the file all at once. */
bool cli_save_text(cli *c, const char *path, const char *text);

#endif
