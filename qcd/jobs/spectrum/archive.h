/* The HDF5 file of "spectrum", whose layout docs/hadrons.md gives. It is never changed in place, but replaced
 * whole. Both calls are local, and their messages leave out the path. */
#ifndef LF_QCD_JOBS_SPECTRUM_ARCHIVE_H
#define LF_QCD_JOBS_SPECTRUM_ARCHIVE_H

#include "qcd/jobs/spectrum/measurement.h"

/* Appends what the file holds to `stored`. It may be absent or empty. One that is damaged, or of another job
 * or program, is LF_ERR_INPUT. Without HDF5 it gives LF_ERR_UNAVAILABLE. */
lf_status lf_archive_read(lf_context *context, const char *path, const lf_spectrum_plan *plan,
                          lf_measurements *stored);

/* Adds those of the `count` measurements that the file lacks, and keeps all else that it holds by now. */
lf_status lf_archive_add(lf_context *context, const char *path, const lf_spectrum_plan *plan,
                         lf_measurement *const *measurements, int count);

#endif
