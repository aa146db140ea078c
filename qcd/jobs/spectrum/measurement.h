/* What "spectrum" finds on one configuration. */
#ifndef LF_QCD_JOBS_SPECTRUM_MEASUREMENT_H
#define LF_QCD_JOBS_SPECTRUM_MEASUREMENT_H

#include "qcd/jobs/job.h"
#include "qcd/jobs/spectrum/plan.h"

#include <limits.h>

/* Of all of a file's bytes. Together they tell files apart, whatever their names. */
typedef struct {
    int64_t bytes;
    uint32_t crc32, adler32;
} lf_file_digest;

static inline bool lf_same_digest(const lf_file_digest *a, const lf_file_digest *b)
{
    return a->bytes == b->bytes && a->crc32 == b->crc32 && a->adler32 == b->adler32;
}

/* It holds no pointer, so ranks can pass it on as bytes. */
typedef struct {
    char file[PATH_MAX];
    lf_file_digest digest;
    int dims[4], nc, has_open_time;
    int64_t iterations;
    double plaquette, residual, seconds;
    lf_complex values[]; /* [row][t] */
} lf_measurement;

static inline size_t lf_measurement_bytes(const lf_spectrum_plan *plan, int nt)
{
    return sizeof(lf_measurement) + (size_t)plan->row_count * (size_t)nt * sizeof(lf_complex);
}

/* Starts as {0}, and owns its items. */
typedef struct {
    lf_measurement **items;
    int count;
} lf_measurements;

/* Appends a zeroed measurement for `nt` time slices. */
lf_status lf_measurements_add(lf_measurements *list, const lf_spectrum_plan *plan, int nt,
                              lf_measurement **added, lf_error *error);

/* The first with that digest, or NULL. */
lf_measurement *lf_measurements_find(const lf_measurements *list, const lf_file_digest *digest);

/* Frees the items from number `count` on. With 0 nothing is left to free. */
void lf_measurements_cut(lf_measurements *list, int count);

/* Solves each quark on the job's links, which are as they were read, and fills in the values and the totals.
 * `file` is the place of those links, for the progress callback. Collective. */
lf_status lf_spectrum_measure(lf_job *job, const lf_spectrum_plan *plan, int file, lf_measurement *m);

#endif
