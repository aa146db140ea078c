/* The inside of a kernel handle, and the steps of a launch: bind, choose a plan, run. */
#ifndef LF_CORE_KERNEL_H
#define LF_CORE_KERNEL_H

#include "generator/emit.h"
#include "runtime/core/field.h"

/* A configuration that is within the device's limits, with its code loaded. */
typedef struct {
    lf_launch_config config;
    const lf_module *module; /* NULL until there is a plan */
} lf_plan;

struct lf_kernel {
    lf_kernel *next;
    lf_lattice *lattice;
    lf_descriptor asked;
    lf_descriptor compiled; /* the same, but a GPU stencil has the lattice's extents built in */
    lf_plan plans[2];       /* for one parity, and for both */
};

/* One launch's arguments, checked. */
typedef struct {
    struct {
        lf_geometry geometry;
        unsigned char rest[LF_MAX_FIELDS * sizeof(lf_view) + LF_MAX_PARAMETERS * sizeof(lf_complex)];
    } packed;
    lf_arg by_slot[LF_MAX_PARAMETERS];
    unsigned slices;
    bool wants_results;
} lf_call;

/* kernel.c */
void lf_kernels_free(lf_lattice *lattice);
/* The descriptor that is compiled when `asked` runs on the lattice. */
lf_status lf_descriptor_specialise(lf_descriptor *d, const lf_descriptor *asked, const lf_lattice *lattice,
                                   bool on_gpu);

/* kernel_for_args.c. `expression` may be NULL. */
lf_status lf_kernel_for_args(const char *name, const char *options, const char *expression,
                             const lf_arg *args, lf_kernel **kernel);
const lf_field *lf_args_first_field(const lf_arg *args);
void lf_memos_free(lf_lattice *lattice);

/* bind.c */
lf_status lf_call_bind(lf_call *call, const lf_kernel *kernel, lf_parity parity, const lf_arg *args);
/* Makes the call use `stand_in` wherever it has `field`. */
void lf_call_redirect(lf_call *call, const lf_kernel *kernel, const lf_field *field,
                      const lf_field *stand_in);

/* program.c. Loads each build, compiling side by side those that no cache has. */
enum { LF_MAX_BUILDS = 32 };
lf_status lf_programs_get(const lf_kernel *kernel, const lf_build *builds, int count,
                          const lf_module **modules);
/* All that decides a build's code: the source, a NUL, and the compiler's identity. */
lf_status lf_program_key(const char *compiler, const lf_descriptor *d, lf_build build, lf_text *key,
                         lf_error *error);
void lf_programs_free(lf_context *context);

typedef struct {
    lf_text key, binary;
    bool is_needed;
    lf_status status;
    lf_error error;
} lf_compile_job;
/* Passes on a job's failure, or puts what it compiled in the disk cache. */
lf_status lf_compile_job_keep(lf_context *context, const lf_compile_job *job);
void lf_compile_jobs_free(lf_compile_job *jobs, int count);

/* prebuilt.c. `found` is the variant that the file was built from. */
void lf_prebuilt_choose_folder(lf_context *context);
lf_status lf_prebuilt_read(const lf_kernel *kernel, lf_text *cubin, lf_variant *found);

/* plan.c. Members of `config` that are zero take their defaults. */
lf_status lf_config_complete(const lf_kernel *kernel, lf_launch_config *config);

lf_status lf_plan_make(const lf_kernel *kernel, lf_launch_config config, lf_plan *plan);
lf_status lf_plan_run(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream);

/* tune.c. From the cache, by a search, or the default if tuning is off. */
lf_status lf_plan_choose(const lf_kernel *kernel, const lf_call *call, lf_plan *plan);

/* The builds that a search tries. Returns their number. */
int lf_tuning_builds(const lf_descriptor *d, bool on_gpu, lf_build builds[LF_MAX_BUILDS]);

/* results.c */
lf_status lf_results_clear(const lf_kernel *kernel, lf_call *call, void *stream);
lf_status lf_results_deliver(const lf_kernel *kernel, const lf_call *call, void *stream);
void lf_results_free(lf_context *context);

#endif
