/* Means over an ensemble, and their errors. */
#ifndef LATFORGE_STATISTICS_H
#define LATFORGE_STATISTICS_H

#include <latforge/context.h>

LF_BEGIN_DECLS

typedef struct {
    size_t size;
    int samples; /* such as configurations, in the order of their chain */
    int width;   /* numbers in each */
    int bin;     /* successive samples that are left out together; default 1. The last bin takes any rest */
    /* Fills `values` with `derived` functions of the `width` means, such as effective masses, and gives NaN
     * for one that does not exist. Without it the values are the means themselves. */
    void (*derive)(const double *means, double *values, void *data);
    int derived;
    void *data;
} lf_jackknife_params;

/* Estimates functions of the means of samples[sample][width]. `values` gets them for the means of all
 * samples, and `errors` their standard errors, from leaving out each bin in turn. An error is NaN with fewer
 * than two bins, or if its function is NaN without some bin. Not collective. */
LF_API lf_status lf_jackknife(lf_context *context, const double *samples, const lf_jackknife_params *params,
                              double *values, double *errors);

LF_END_DECLS
#endif
