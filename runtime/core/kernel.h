/* The inside of a kernel handle, and the steps of a launch: bind, choose a plan, run. */
#ifndef LF_CORE_KERNEL_H
#define LF_CORE_KERNEL_H

#include "generator/emit.h"
#include "runtime/core/field.h"

/* A configuration that is within the device's limits, with its code loaded. */
typedef struct lf_plan {
    lf_launch_config config;
    const lf_module *module; /* NULL until there is a plan */
} lf_plan;

struct lf_kernel {
    lf_kernel *next;
    lf_lattice *lattice;
    lf_descriptor asked;
    lf_descriptor compiled; /* the same, but a GPU stencil has the lattice's extents built in */
    lf_plan plans[2];       /* for one parity, and for both */
    lf_plan brief;          /* for short lists of sites, which are not worth tuning */
    void *trespass;         /* a pinned int, once a user's kernel has been launched */
};

/* One launch's arguments, checked. */
typedef struct lf_call {
    struct {
        lf_geometry geometry;
        unsigned char rest[LF_MAX_FIELDS * sizeof(lf_view) + LF_MAX_PARAMETERS * sizeof(lf_complex)];
    } packed;
    lf_arg by_slot[LF_MAX_PARAMETERS];
    lf_parity parity;
    unsigned slices;
    bool wants_results;
    bool is_counted; /* a profile has seen another part of it */
} lf_call;

/* Entries on the device, as templates/abi.h has them. Without any, the first `count` indices. */
typedef struct {
    const unsigned *entries;
    unsigned count;
} lf_site_list;

/* split.c. The sites at least `margin` from the faces of the rank's part, and the others. */
lf_status lf_lattice_split(lf_lattice *lattice, const int margin[4], lf_site_list *inner,
                           lf_site_list *outer);
void lf_splits_free(lf_lattice *lattice);

/* A real scalar that the kernel reads from the device's memory when it runs. */
static inline lf_arg lf_arg_resident(const char *name, const double *address)
{
    return (lf_arg){name, LF_ARG_RESIDENT, {.result = (double *)address}};
}

/* What a launch takes from the device's memory, beside such scalars. Any member may be NULL. */
typedef struct {
    const int *gate;
    unsigned long long *sums; /* its accumulators, which it adds to and which nothing clears or fetches */
} lf_steering;

/* kernel.c */
lf_status lf_kernel_steer(lf_kernel *kernel, lf_parity parity, lf_steering steering, const lf_arg *args);
/* Runs a kernel that has no fields, with `count` threads, on the context's stream. */
lf_status lf_kernel_run_on_state(lf_kernel *kernel, const int *gate, void *state, unsigned count);
/* Runs a kernel that is no stencil and has no results on a list of sites. A run on none only loads its code,
 * and is collective unless that has been done. */
lf_status lf_kernel_run_listed(const char *name, const char *options, lf_parity parity, const lf_arg *args,
                               lf_site_list sites, void *stream);
void lf_kernels_free(lf_lattice *lattice);
/* The descriptor that is compiled when `asked` runs on the lattice. */
lf_status lf_descriptor_specialise(lf_descriptor *d, const lf_descriptor *asked, const lf_lattice *lattice,
                                   bool on_gpu);

/* trespass.c. The first comes before a launch; the others refuse what any finished one has done. */
lf_status lf_trespass_watch(lf_kernel *kernel, lf_call *call);
lf_status lf_trespass_report(const lf_kernel *kernel);
lf_status lf_trespasses_report(const lf_context *context);

/* kernel_for_args.c. `expression` may be NULL. */
lf_status lf_kernel_for_args(const char *name, const char *options, const char *expression,
                             const lf_arg *args, lf_kernel **kernel);
/* The same for a kernel that has no fields. */
lf_status lf_kernel_named(lf_lattice *lattice, const char *name, const char *options, lf_kernel **kernel);
void lf_memos_free(lf_lattice *lattice);

/* sets.c. The first field is a spinor, and all spinors have as many members. Without a parity they must have
 * the same sites, and the second runs on those of the first. */
lf_status lf_kernel_launch_sets(lf_kernel *kernel, lf_parity parity, const lf_arg *args);
lf_status lf_kernel_run_sets(const char *name, const char *options, const lf_arg *args);

/* args.c */
const lf_field *lf_args_first_field(const lf_arg *args);
/* A launch's arguments, with room for the numbered names. It starts zeroed. */
typedef struct {
    lf_arg items[LF_MAX_PARAMETERS + 1];
    char names[LF_MAX_PARAMETERS][16];
    int count;
} lf_arg_list;
void lf_args_add(lf_arg_list *list, lf_arg arg);
void lf_args_add_member(lf_arg_list *list, int members, int member, lf_arg arg);

/* bind.c. With LF_PARITY_DEFAULT, the call is on all sites for which its fields have what it touches. */
lf_status lf_call_bind(lf_call *call, const lf_kernel *kernel, lf_parity parity, const lf_arg *args);
/* Narrows the call to these sites, of each of its parities and in equal shares of its slices. */
void lf_call_select(lf_call *call, lf_site_list sites);
void lf_call_set_ghosts(lf_call *call, int slot, char *ghosts);
/* Makes the call use `stand_in` wherever it has `field`. */
void lf_call_redirect(lf_call *call, const lf_kernel *kernel, const lf_field *field,
                      const lf_field *stand_in);

/* program.c. Loads each build, compiling those that no cache has. Collective unless all are loaded. */
enum { LF_MAX_BUILDS = 32 };
lf_status lf_programs_get(const lf_kernel *kernel, const lf_build *builds, int count,
                          const lf_module **modules);
/* All that decides a build's code: the source, a NUL, and the compiler's identity. */
lf_status lf_program_key(const char *compiler, const lf_descriptor *d, lf_build build, lf_text *key,
                         lf_error *error);
void lf_programs_free(lf_context *context);

/* kept_source.c. The last does nothing unless the context has a folder for source. */
lf_status lf_kept_source_open(lf_context *context);
void lf_kept_source_close(lf_context *context);
lf_status lf_kept_source_write(lf_context *context, const char *name, lf_build build, const char *source);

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
/* The totals over all ranks of up to LF_MAX_SUMS accumulators on the device. Bit i of `maxima` marks one. */
lf_status lf_results_fetch(lf_context *context, const unsigned long long *sums, int count, uint64_t maxima,
                           double *totals);
/* Replaces them by those. */
lf_status lf_results_share(lf_context *context, unsigned long long *sums, int count, uint64_t maxima);
void lf_results_free(lf_context *context);

#endif
