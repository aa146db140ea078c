#include "generator/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void lf_error_set(lf_error *error, const char *format, ...)
{
    const int cause = errno;
    char fresh[sizeof error->message];
    va_list args;
    va_start(args, format);
    vsnprintf(fresh, sizeof fresh, format, args);
    va_end(args);
    memcpy(error->message, fresh, strlen(fresh) + 1);
    errno = cause;
}

void lf_error_blame(lf_error *error, const char *key)
{
    snprintf(error->key, sizeof error->key, "%s", key);
}
