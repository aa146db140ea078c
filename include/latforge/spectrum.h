/* The results of the job "spectrum", which <latforge/job.h> runs. docs/hadrons.md describes it.
 *
 * A row is one channel at one momentum. Rows go by entry, then channel, then momentum, and each has a number
 * for every time slice, counted from the source. */
#ifndef LATFORGE_SPECTRUM_H
#define LATFORGE_SPECTRUM_H

#include <latforge/job.h>

LF_BEGIN_DECLS

/* An entry of the job's "correlators". */
typedef struct {
    const char *quark, *antiquark;
    const char *const *channels;
    const int *momenta; /* x, y and z of each */
    int channel_count, momentum_count;
    int first_row;
} lf_spectrum_entry;

typedef struct {
    const char *file;
    uint32_t crc32;  /* of all its bytes */
    bool was_stored; /* the output had it already, so nothing was solved */
    double plaquette;
    /* Over all quarks: the sum of the iterations, the worst residual, and the seconds of solving and
     * measuring without compiling or tuning. */
    int64_t iterations;
    double residual, seconds;
    const lf_complex *values; /* [row][t] */
} lf_spectrum_configuration;

typedef struct {
    int dims[4];
    const char *parameters; /* the job as JSON, with every default spelt out */
    int quark_count, entry_count, row_count, configuration_count;
    const char *const *quarks;
    const lf_spectrum_entry *entries;
    const lf_spectrum_configuration *configurations; /* those that are done, in the order of the files */
    /* Over those, as [row][t], with errors by the jackknife. What does not exist is NaN. */
    const lf_complex *mean, *error;
    const double *effective_mass, *effective_mass_error;
    const double *mass, *mass_error; /* for each row, from the option "fit" */
} lf_spectrum_result;

/* The result, which lasts as long as the job, or NULL for another job. Until the job has run, it has no
 * configurations. */
LF_API const lf_spectrum_result *lf_job_spectrum_result(const lf_job *job);

/* The JSON Schema of job files. Release it with free(). */
LF_API lf_status lf_spectrum_schema(lf_context *context, char **json);

LF_END_DECLS
#endif
