/* Settings from the environment. */
#ifndef LF_BACKEND_ENVIRONMENT_H
#define LF_BACKEND_ENVIRONMENT_H

#include <stdlib.h>

/* A variable that is empty counts as unset, and gives `fallback`. */
static inline const char *lf_environment(const char *variable, const char *fallback)
{
    const char *value = getenv(variable);
    return value && *value ? value : fallback;
}

#endif
