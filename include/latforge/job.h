/* The jobs "solve", "eigen", "gaugefix", "generate", "smear", "flow", "spectrum" and "hmc", which the program
 * and the Python package both run. A job is created from its options, run, and saved. docs/program.md
 * describes the options and the results. */
#ifndef LATFORGE_JOB_H
#define LATFORGE_JOB_H

#include <latforge/eigen.h>
#include <latforge/flow.h>
#include <latforge/gaugefix.h>
#include <latforge/generate.h>
#include <latforge/hmc.h>
#include <latforge/kernel.h>
#include <latforge/links.h>
#include <latforge/options.h>

LF_BEGIN_DECLS

typedef struct lf_job lf_job;

/* The row at `index` of that job's table; NULL past the last, or if there is no such job. */
LF_API const lf_option *lf_job_option(const char *job, int index);

/* lf_options_create(), and lf_options_add() for each row of the job. An unknown job is LF_ERR_ARGUMENT. */
LF_API lf_status lf_job_options(const char *job, lf_spelling spelling, lf_options **options);

/* What a job takes besides its options. Fields are copied, and left as they are. */
typedef struct {
    size_t size;
    const char *input;         /* the gauge file to read; with `links`, only their name for the record */
    const lf_field *links;     /* instead of a file */
    const lf_field *transform; /* gauge fixing starts from this; the option "transform" then only names it */
    bool keeps_transform;      /* gauge fixing makes the transformation even if it is not to be saved */
    /* As in lf_solve_params, lf_generate_params and lf_flow_params. The steps of a flow count on from file to
     * file, and smearing gives its steps and 0. */
    void (*progress)(int64_t steps, double value, void *data);
    /* As in lf_gaugefix_params. */
    void (*gaugefix_progress)(int64_t sweeps, double functional, double theta, void *data);
    void *progress_data;
    /* As in lf_eigen_params, with the same data. */
    void (*eigen_progress)(int64_t products, int found, void *data);
    /* A solve deflates with these, which it borrows; the option "eigenvectors" then only names them. */
    const lf_eigenvectors *eigenvectors;
    /* A solve makes a file or sequential source from this; the option "source" then only names it. */
    const lf_field *source;
    /* "spectrum" calls this before each solve, with the indices of the file and of the quark, from 0. */
    void (*spectrum_progress)(int64_t file, int quark, void *data);
    /* "hmc" adds these to its action, and borrows their data for as long as it lives. One with 0 steps takes
     * the job's integrator and steps. It calls `progress` after each trajectory, with its number and
     * plaquette. */
    const lf_hmc_term *terms;
    int term_count;
} lf_job_params;

typedef struct {
    const lf_lattice *lattice;
    int nc, ns;           /* ns is that of the spinors of "solve" and "eigen", and otherwise 0 */
    const char *checksum; /* as in lf_read_report; NULL if no file was read */
    /* Of the input of "solve" and "eigen". For a job that changes links, of its last ones. */
    double plaquette;
    bool has_open_time; /* the links of a solve, or of a file, have open boundaries */
    bool has_results;   /* it has run, though perhaps not to its tolerance */
    /* Of "solve" and "eigen", without compiling and tuning: reading the links; building the operator's. */
    double reading_seconds, link_seconds;
} lf_job_info;

/* What a solve finds for one mass, or for one of a doublet's four propagators. */
typedef struct {
    double mass;                   /* or the kappa of the Wilson family */
    const lf_solve_report *report; /* over all sources, as lf_quark_solve() gives it */
    /* For each time slice, counted from the source's, or with open boundaries from the first. */
    const double *correlator, *effective_mass;
    const lf_complex *probes; /* [site][spin][colour] */
    /* Of multigrid, or of the eigenvectors that all masses share. It is not part of the report's seconds. */
    double setup_seconds;
    const lf_multigrid_info *multigrid; /* NULL if another method solved */
    /* Of domain-wall quarks, and otherwise NULL: the midpoint correlator, and its ratio to the pion's, which
     * has the residual mass as its plateau. */
    const double *midpoint, *residual_mass;
    double condensate;    /* of those: Re eta^+ q, summed over the sources */
    const char *flavours; /* of a doublet, from source to sink, such as "up to down"; otherwise NULL */
} lf_solve_result;

/* What "smear" measures after its last step. */
typedef struct {
    const lf_observables *observables;
    const lf_complex *path_traces; /* one for each value of the option "path" */
    double seconds;                /* of the smearing alone, without compiling or tuning */
} lf_smear_result;

/* The measurements along a flow, and the scales from them, which are NaN if the level was not reached. */
typedef struct {
    const lf_flow_point *points;
    double t0, w0;
} lf_flow_history;

/* What "flow" finds. The scales in `mean` are those of the mean energy. */
typedef struct {
    int configurations, points;
    const lf_flow_history *each; /* in the order of the files */
    lf_flow_history mean, error; /* by the jackknife, so with one bin the errors are NaN */
    double level;
    double seconds; /* of all flows with their measurements, without reading, compiling or tuning */
} lf_flow_result;

/* An entry of the "correlators" of "spectrum". A row is one channel at one momentum. Rows go by entry, then
 * channel, then momentum, and each has a number for every time slice, counted from the source. */
typedef struct {
    const char *quark, *antiquark;
    const char *const *channels;
    const int *momenta; /* x, y and z of each */
    int channel_count, momentum_count;
    int first_row;
} lf_spectrum_entry;

/* What "spectrum" finds on one gauge file. */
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

/* What it finds on all. docs/hadrons.md defines the masses. */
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

/* One trajectory of "hmc"; see lf_hmc_report. */
typedef struct {
    int64_t number; /* in the whole chain, from 1 */
    double delta_h;
    bool accepted;
    double plaquette, seconds;
    const lf_force_size *forces; /* of each term */
    const double *condensates;   /* of each quark, if they are measured */
} lf_hmc_entry;

/* What does not exist is NaN. */
typedef struct {
    double mean, error;
} lf_estimate;

/* What "hmc" has found so far. Its arrays may move with each trajectory. */
typedef struct {
    const char *parameters; /* the action and the integrators as JSON, with every default spelt out */
    const char *const *terms;
    const lf_hmc_entry *trajectories;
    const char *const *files; /* those that have been written */
    int term_count, count, file_count, condensate_count;
    /* Once it has run: means over the last `measured` trajectories, with errors from about 20 bins. */
    int measured;
    lf_estimate acceptance, plaquette, exp_minus_delta_h;
    const lf_estimate *condensates;
} lf_hmc_result;

/* Does all that comes before the long part: checks the options, reads and reunitarises the links, and tries
 * the outputs' paths. `options` come from lf_job_options(), and must outlast the calls on the job, which
 * adds the defaults that it chooses to them. `params` may be NULL for "generate", "hmc" and "spectrum", whose
 * options name their inputs. Collective. */
LF_API lf_status lf_job_create(lf_context *context, lf_options *options, const lf_job_params *params,
                               lf_job **job);

/* Frees the job, and the fields that were not taken from it. NULL is allowed. */
LF_API void lf_job_destroy(lf_job *job);

/* Runs the job, which can be done once. LF_ERR_CONVERGENCE still leaves results. The links and the
 * transformation that it makes remember its record, which lf_gauge_write() and lf_transform_write() keep
 * wherever the format has a place for it. Collective. */
LF_API lf_status lf_job_run(lf_job *job);

/* Writes the files that the options name, if any, each with the job's record: its input, its parameters and
 * the version. Gives LF_ERR_STATE unless lf_job_run() succeeded and no field has been taken. Collective. */
LF_API lf_status lf_job_save(lf_job *job);

/* The pointer stays valid, and its members current, for the life of the job. */
LF_API const lf_job_info *lf_job_describe(const lf_job *job);

/* A solve's result for the mass at `index`, which lasts as long as the job. NULL past the last, for another
 * job, or if there are no results. */
LF_API const lf_solve_result *lf_job_solve_result(const lf_job *job, int index);

/* The report of gauge fixing, which lasts as long as the job. NULL for another job, or without results. */
LF_API const lf_gaugefix_report *lf_job_gaugefix_report(const lf_job *job);

/* The report of "generate", which lasts as long as the job. NULL for another job, or without results. */
LF_API const lf_generate_report *lf_job_generate_report(const lf_job *job);

/* The name of a file that "generate" has written, or will when it is saved: those of "save-every" in their
 * order, or without that option its output. It lasts as long as the job. NULL past the last, or for another
 * job. */
LF_API const char *lf_job_generated_file(const lf_job *job, int index);

/* The result of "smear", which lasts as long as the job. NULL for another job, or without results. */
LF_API const lf_smear_result *lf_job_smear_result(const lf_job *job);

/* The result of "flow", which lasts as long as the job. NULL for another job, or without results. */
LF_API const lf_flow_result *lf_job_flow_result(const lf_job *job);

/* The result of "spectrum", which lasts as long as the job, or NULL for another job. Until the job has run,
 * it has no configurations. */
LF_API const lf_spectrum_result *lf_job_spectrum_result(const lf_job *job);

/* The result of "hmc", which lasts as long as the job, or NULL for another job. It grows as the job runs, and
 * stays after a run that fails or is stopped. Such a run writes its "save" by itself. */
LF_API const lf_hmc_result *lf_job_hmc_result(const lf_job *job);

/* The JSON Schema of the job files of "spectrum". Release it with free(). */
LF_API lf_status lf_spectrum_schema(lf_context *context, char **json);

/* The eigenvectors that the job has found or read, which last as long as it does. NULL without any. */
LF_API const lf_eigenvectors *lf_job_eigenvectors(const lf_job *job);

/* Hands them over to the caller. Gives LF_ERR_STATE if the job has none. */
LF_API lf_status lf_job_take_eigenvectors(lf_job *job, lf_eigenvectors **set);

/* A solve leaves sources and solutions. A job that makes or changes links leaves those, and gauge fixing also
 * the transformation if one was wanted. */
typedef enum { LF_JOB_LINKS, LF_JOB_TRANSFORM, LF_JOB_SOURCES, LF_JOB_SOLUTIONS } lf_job_field;

/* Hands one of the resulting fields over to the caller. Gives LF_ERR_STATE if the job does not have it. */
LF_API lf_status lf_job_take_field(lf_job *job, lf_job_field which, lf_field **field);

typedef struct {
    size_t size;
    const char *arch; /* the GPU, such as "sm_90"; with NULL nothing is compiled */
    /* The gauge file, of which only the header is read. Without it, the option "dims" and `nc` describe the
     * links. */
    const char *input;
    int nc;               /* default 3 */
    bool has_open_time;   /* the links will have open boundaries */
    lf_division division; /* of the job's lattice; a zero grid is one rank */
} lf_precompile_params;

/* Finds, by a dry run, the variants that the job of `options` launches on a GPU. It adds them to `variants`
 * unless that is NULL, and fills the context's disk cache with every build that the job and its tuning ask
 * for. That needs NVRTC, of the version that the job will find, but no GPU. A solve that stalls and changes
 * its precision or method needs more. Collective. */
LF_API lf_status lf_job_precompile(lf_context *context, lf_options *options,
                                   const lf_precompile_params *params, lf_variants *variants);

LF_END_DECLS
#endif
