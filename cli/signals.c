#include "cli/signals.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const lf_context *_Atomic current;
static _Atomic bool may_stop;
static _Atomic int stopping_signal;

/* The handler stays until all is cleared up, since `timeout` sends its signal twice. */
static void end_run(int number)
{
    if (may_stop && number != SIGQUIT) {
        stopping_signal = number;
        return;
    }
    lf_context_abandon_write(current);
    lf_context_abandon_compiling(current);
    signal(number, SIG_DFL);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    raise(number);
    /* The first process of a container is immune to that. */
    _exit(128 + number);
}

/* The write that caused the signal then fails, as on a full disk. */
static void carry_on(int number)
{
    (void)number;
}

/* One that is ignored, as under nohup, stays so. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void cli_guard_streams(void)
{
    /* A file would take a closed stream's number, and get its text. Writing to this one still fails. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    handle(SIGPIPE, carry_on);
    handle(SIGXFSZ, carry_on);
}

void cli_catch_signals(const lf_context *context)
{
    static const int ending[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};
    current = context;
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++)
        handle(ending[i], end_run);
}

void cli_stop_on_signals(void)
{
    may_stop = true;
}

bool cli_is_stop_wanted(void *unused)
{
    (void)unused;
    return stopping_signal;
}

int cli_stopped_status(void)
{
    return 128 + (stopping_signal ? stopping_signal : SIGTERM);
}
