/* Kernel handles. A kernel is compiled, or found in a cache, and tuned when it is first launched.
 * A handle belongs to one lattice and lives as long as the context. */
#ifndef LATFORGE_KERNEL_H
#define LATFORGE_KERNEL_H

#include <latforge/context.h>
#include <latforge/spec.h>
#include <latforge/stream.h>

LF_BEGIN_DECLS

typedef struct lf_kernel lf_kernel;

typedef struct {
    double re, im;
} lf_complex;

/* Device scalars: an array of doubles, the same on every rank. One launch leaves its sums there and a later
 * one reads them, and the host waits for neither. A complex number takes two, the real part first. */
typedef struct lf_scalars lf_scalars;

/* Makes an array of `count` zeros, which lasts until it or its context is destroyed. Collective. */
LF_API lf_status lf_scalars_create(lf_context *context, size_t count, lf_scalars **scalars);

/* Waits for queued work, and frees the array. NULL is allowed. */
LF_API void lf_scalars_destroy(lf_scalars *scalars);

/* Sets the `count` doubles from place `at` on, after the work on the context's stream, and waits for that.
 * Collective: ranks that give different values get LF_ERR_RANKS. */
LF_API lf_status lf_scalars_load(lf_scalars *scalars, size_t at, const double *values, size_t count);

/* Waits for the work on all streams, and gives the `count` doubles from place `at` on. Collective. */
LF_API lf_status lf_scalars_save(const lf_scalars *scalars, size_t at, double *values, size_t count);

/* Arguments go by name, in an array that ends with lf_arg_end(). */
typedef struct {
    const char *name;
    lf_arg_kind kind;
    union {
        const lf_field *field; /* written if the kernel's signature says so */
        double real;
        lf_complex number;
        int64_t integer;
        /* [vector][its shape][time slice], as far as the launch has those. NULL discards the result. */
        double *result;
        struct {
            double *address;
            const lf_scalars *owner;
        } device; /* as the lf_arg_device_ functions set it */
        struct {
            const void *values;
            size_t count;
        } array;
    } as;
} lf_arg;

LF_API lf_arg lf_arg_field(const char *name, const lf_field *field);
LF_API lf_arg lf_arg_real(const char *name, double value);
LF_API lf_arg lf_arg_complex(const char *name, lf_complex value);
LF_API lf_arg lf_arg_integer(const char *name, int64_t value);
LF_API lf_arg lf_arg_result(const char *name, double *result);
LF_API lf_arg lf_arg_complex_result(const char *name, lf_complex *result);
LF_API lf_arg lf_arg_end(void);

/* All values of a scalar that has a "shape", or one for each time slice, vector or entry of a "matrix".
 * `count` must be their number. The launch copies them to the device, and waits for that. */
LF_API lf_arg lf_arg_real_array(const char *name, const double *values, size_t count);
LF_API lf_arg lf_arg_complex_array(const char *name, const lf_complex *values, size_t count);
LF_API lf_arg lf_arg_integer_array(const char *name, const int64_t *values, size_t count);

/* A real scalar that the kernel reads, when it runs, from place `at` of `scalars`. In a launch along sets the
 * place starts an array with one for each vector, and for a "matrix" or a "shape" one for each entry. The
 * launch is refused if they do not all fit. */
LF_API lf_arg lf_arg_device_real(const char *name, const lf_scalars *scalars, size_t at);

/* The same for a complex scalar. `at` still counts doubles. */
LF_API lf_arg lf_arg_device_complex(const char *name, const lf_scalars *scalars, size_t at);

/* A real result that goes to `scalars` from place `at` on, with the order and the bits that the host would
 * get. On one rank the launch does not wait for it. Several ranks wait to add up their parts. */
LF_API lf_arg lf_arg_device_result(const char *name, lf_scalars *scalars, size_t at);

/* The same for a complex result. */
LF_API lf_arg lf_arg_device_complex_result(const char *name, lf_scalars *scalars, size_t at);

/* `json` must describe exactly one variant. */
LF_API lf_status lf_kernel_from_json(lf_lattice *lattice, const char *json, lf_kernel **kernel);
LF_API lf_status lf_kernel_from_spec(lf_lattice *lattice, const lf_spec *spec, lf_kernel **kernel);
LF_API lf_status lf_kernel_from_variant(lf_lattice *lattice, const lf_variant *variant, lf_kernel **kernel);

/* The variant of kernel `name` that fits the fields in `args`. `options` is as in lf_spec. */
LF_API lf_status lf_kernel_from_args(const char *name, const char *options, const lf_arg *args,
                                     lf_kernel **kernel);

LF_API const lf_variant *lf_kernel_variant(const lf_kernel *kernel);

/* Queues the kernel for the sites of `parity`; if the host wants a result, also waits for it.
 * LF_PARITY_DEFAULT is the parity of the spec or else of the signature. If neither has one, it is all sites
 * that the fields cover. A field may be both written and read only where each site reads no other site that
 * is written. If the signature has "sets", the spinors may be sets of one count: one launch then serves all
 * their vectors, and each result is an array over them.
 * Collective. Ranks that differ in the kernel, the parity or a scalar get LF_ERR_RANKS, and the outputs are
 * then worthless. Only a scalar that the signature marks "per_rank" may differ. */
LF_API lf_status lf_kernel_launch(lf_kernel *kernel, lf_parity parity, lf_stream *stream, const lf_arg *args);

/* lf_kernel_from_args(), then a launch on the context's stream. */
LF_API lf_status lf_kernel_run(const char *name, const char *options, lf_parity parity, const lf_arg *args);

/* What the tuner chooses. No choice changes a result. */
typedef struct {
    size_t size;
    int form;         /* below the variant's form_count */
    int block;        /* GPU threads a block */
    int grid;         /* GPU blocks, or CPU threads, at most; 0 for as many as there is work for */
    int shared_bytes; /* unused shared memory, which limits the blocks on a multiprocessor */
    int max_threads;  /* the launch bounds */
    int min_blocks;
    bool reversed; /* the CPU runs a block's threads backwards, which exposes races */
} lf_launch_config;

/* Uses `config` from now on instead of tuning. One that is beyond the device's limits is refused. */
LF_API lf_status lf_kernel_configure(lf_kernel *kernel, const lf_launch_config *config);

/* The configuration in use for `parity`, or NULL before there is one. */
LF_API const lf_launch_config *lf_kernel_config(const lf_kernel *kernel, lf_parity parity);

LF_END_DECLS
#endif
