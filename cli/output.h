/* Keeping the program's outputs from destroying what is there. */
#ifndef LF_CLI_OUTPUT_H
#define LF_CLI_OUTPUT_H

#include "cli/cli.h"

/* Fails if `output`, which may be NULL, is the first operand and that holds more than was read. */
bool cli_may_replace(cli *c, const char *output, const lf_read_report *input);

/* Replaces the file all at once. */
bool cli_save_text(cli *c, const char *path, const char *text);

#endif
