/* Signals and closed streams, which would lose a run's files or leave half of one behind. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include "cli/cli.h"

/* Comes before all else, so that a stream that is closed, or has no reader, loses no file. */
void cli_guard_streams(void);

/* A signal that ends the run first removes what this context has half written, and ends its compilers. */
void cli_catch_signals(const lf_context *context);

#endif
