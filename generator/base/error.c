#include "generator/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void lf_error_set(lf_error *error, const char *format, ...)
{
    const int cause = errno;
    lf_error fresh;
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *error = fresh;
    errno = cause;
}
