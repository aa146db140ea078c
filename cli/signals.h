/* Signals and closed streams, which would lose a run's files or leave half of one behind. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include "cli/cli.h"

/* Comes before all else, so that a stream that is closed, or has no reader, loses no file. */
void cli_guard_streams(void);

/* A signal that ends the run first removes what this context has half written, and ends its compilers. */
void cli_catch_signals(const lf_context *context);

/* From now on, any such signal but SIGQUIT only asks the job to stop, so that it can write a checkpoint. */
void cli_stop_on_signals(void);

/* The context's `stop` callback, which is true once one of those has come. */
bool cli_is_stop_wanted(void *unused);

/* The exit status that a shell gives a program which that signal has ended. A rank that got none gives
 * SIGTERM's. */
int cli_stopped_status(void);

#endif
