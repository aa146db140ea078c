/* A thread's floating-point mode: its rounding, its traps, and whether it flushes small numbers to zero. The
 * caller may have any, as a program linked with -ffast-math does, and our results must not depend on it. */
#ifndef LF_BACKEND_FLOAT_MODE_H
#define LF_BACKEND_FLOAT_MODE_H

#include <fenv.h>
#include <latforge/status.h>

/* Sets this thread's mode to the default, and leaves the old one in `saved`, for fesetmode(). Returns whether
 * that changed anything. */
bool lf_float_mode_reset(femode_t *saved);

#endif
