/* What the program's ranks tell each other, before any starts work and after all have finished. */
#ifndef CLI_RANKS_H
#define CLI_RANKS_H

#include "cli/cli.h"

/* Fails on all ranks if any has failed so far, or if they were told to do different things. Only the first
 * call compares. */
bool cli_ranks_agree(cli *c);
/* The same for a rank that runs no command, but answers a `request` such as "--help". */
bool cli_ranks_agree_on(cli *c, const char *request);

/* Closes the context, compares if that is still to do, and has the first rank report a failure that only
 * another knows of. Every rank must call it. */
void cli_ranks_finish(cli *c);

#endif
