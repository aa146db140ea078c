/* Wall time. */
#ifndef LF_BACKEND_CLOCK_H
#define LF_BACKEND_CLOCK_H

#include <time.h>

/* Seconds on a monotonic clock. Only differences mean anything. */
static inline double lf_seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
