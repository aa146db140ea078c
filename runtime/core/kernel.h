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
        unsigned char rest[LF_MAX_PARAMETERS * sizeof(lf_view)];
    } packed;
    lf_arg by_slot[LF_MAX_PARAMETERS];
    unsigned slices;
} lf_call;

/* kernel.c */
void lf_kernels_free(lf_lattice *lattice);

/* bind.c */
lf_status lf_call_bind(lf_call *call, const lf_kernel *kernel, lf_parity parity, const lf_arg *args);
/* Makes the call use `memory` in place of the field's own. */
void lf_call_redirect(lf_call *call, const lf_kernel *kernel, const lf_field *field, void *memory);

/* program.c. Loads each build, compiling side by side those that no cache has. */
enum { LF_MAX_BUILDS = 32 };
lf_status lf_programs_get(lf_context *context, const lf_descriptor *d, const lf_build *builds, int count,
                          const lf_module **modules);
/* All that decides a build's code: the toolchain and the source. */
lf_status lf_program_key(lf_context *context, const lf_descriptor *d, lf_build build, lf_text *key);
void lf_programs_free(lf_context *context);

/* plan.c. Members of `config` that are zero take their defaults. */
lf_status lf_config_complete(const lf_kernel *kernel, lf_launch_config *config);
lf_build lf_config_build(const lf_launch_config *config);
lf_status lf_plan_make(const lf_kernel *kernel, lf_launch_config config, lf_plan *plan);
lf_status lf_plan_run(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream);

/* tune.c. From the cache, by a search, or the default if tuning is off. */
lf_status lf_plan_choose(const lf_kernel *kernel, const lf_call *call, lf_plan *plan);

/* results.c */
lf_status lf_results_clear(const lf_kernel *kernel, lf_call *call, void *stream);
lf_status lf_results_deliver(const lf_kernel *kernel, const lf_call *call, void *stream);
void lf_results_free(lf_context *context);

#endif
