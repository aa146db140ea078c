/* A thread's floating-point mode: its rounding, its traps, and whether it flushes small numbers to zero. The
 * caller may have any, as a program linked with -ffast-math does, and our results must not depend on it. */
#ifndef LF_BACKEND_FLOAT_MODE_H
#define LF_BACKEND_FLOAT_MODE_H

#include <fenv.h>
#include <latforge/status.h>

/* Gives this thread the default mode, and `saved` the one that it had, for fesetmode(). True if they differ.
 */
bool lf_float_mode_reset(femode_t *saved);

/* Opens a function that returns a status, `call` being the call of that same function with its own arguments.
 * It then runs in the default mode, and leaves the caller's as it was. */
#define LF_IN_DEFAULT_FLOAT_MODE(call)                                                                       \
    do {                                                                                                     \
        femode_t callers_mode;                                                                               \
        if (lf_float_mode_reset(&callers_mode)) {                                                            \
            const lf_status status_in_default_mode = (call);                                                 \
            fesetmode(&callers_mode);                                                                        \
            return status_in_default_mode;                                                                   \
        }                                                                                                    \
    } while (0)

#endif
