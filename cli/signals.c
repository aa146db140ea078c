/* Signals that would leave half a file behind. */
#include "cli/cli.h"

#include <signal.h>

static const lf_context *_Atomic writer;

/* The handler has been reset, so the signal then ends the program as it would have. */
static void end_run(int number)
{
    lf_context_abandon_write(writer);
    raise(number);
}

/* A write past the limit on a file's size then fails, as on a full disk. */
static void carry_on(int number)
{
    (void)number;
}

/* One that is ignored, as under nohup, stays so. */
static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action;
    if (!sigaction(number, NULL, &action) && action.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

void cli_catch_signals(const lf_context *context)
{
    static const int ending[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGXCPU,
                                 SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
    writer = context;
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++)
        handle(ending[i], end_run, SA_RESETHAND);
    handle(SIGXFSZ, carry_on, SA_RESTART);
}
