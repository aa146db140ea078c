#include "runtime/backend/signal_handlers.h"

#include "generator/base/error.h"

#include <pthread.h>

/* Without it, one thread could save the handlers that a compiler has installed for another. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void lf_signal_handlers_save(lf_signal_handlers *saved)
{
    pthread_mutex_lock(&lock);
    for (int number = 1; number < LF_COUNT(saved->actions); number++)
        sigaction(number, NULL, &saved->actions[number]);
}

static bool is_same(const struct sigaction *a, const struct sigaction *b)
{
    bool same = a->sa_handler == b->sa_handler && a->sa_flags == b->sa_flags;
    for (int number = 1; number < NSIG; number++)
        same &= sigismember(&a->sa_mask, number) == sigismember(&b->sa_mask, number);
    return same;
}

void lf_signal_handlers_restore(const lf_signal_handlers *saved)
{
    for (int number = 1; number < LF_COUNT(saved->actions); number++) {
        struct sigaction now;
        if (!sigaction(number, NULL, &now) && !is_same(&now, &saved->actions[number]))
            sigaction(number, &saved->actions[number], NULL);
    }
    pthread_mutex_unlock(&lock);
}
