#include "runtime/backend/stack.h"

#include <pthread.h>

/* The new thread inherits the caller's cores, signal mask and floating-point modes. */
bool lf_call_with_stack(size_t bytes, void *(*function)(void *), void *data)
{
    if (!bytes) {
        function(data);
        return true;
    }
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes))
        return false;
    const bool started = !pthread_attr_setstacksize(&attributes, bytes) &&
                         !pthread_create(&thread, &attributes, function, data);
    pthread_attr_destroy(&attributes);
    return started && !pthread_join(thread, NULL);
}
