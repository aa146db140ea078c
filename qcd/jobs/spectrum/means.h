/* The means of an ensemble's correlators, and the masses from them. */
#ifndef LF_QCD_JOBS_SPECTRUM_MEANS_H
#define LF_QCD_JOBS_SPECTRUM_MEANS_H

#include "qcd/jobs/spectrum/measurement.h"

typedef struct {
    int bin;
    const int *fit; /* the first and the last t, or NULL */
    bool has_open_time;
    /* The values of each distinct configuration, as [row][t]. A repeat would make the errors too small. */
    const lf_complex *const *samples;
    int sample_count;
} lf_averaging;

/* Gives `result`, which has at least one configuration, its means and masses. They lie in *storage, which is
 * the caller's to free even after a failure. Local. */
lf_status lf_spectrum_average(lf_context *context, const lf_spectrum_plan *plan, lf_averaging how,
                              lf_spectrum_result *result, double **storage);

#endif
