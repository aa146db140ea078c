/* The inside of a kernel handle, and the steps of a launch: bind, choose a plan, run. */
#ifndef LF_KERNEL_KERNEL_H
#define LF_KERNEL_KERNEL_H

#include "generator/emit/emit.h"
#include "runtime/compile/builds.h"
#include "runtime/field/field.h"

/* A configuration that is within the device's limits, with its code loaded. */
typedef struct lf_plan {
    lf_launch_config config;
    const lf_module *module; /* NULL until there is a plan */
} lf_plan;

struct lf_kernel {
    lf_kernel *next;
    lf_lattice *lattice;
    lf_descriptor asked;
    lf_descriptor compiled;     /* the same, but a GPU stencil has the lattice's extents built in */
    lf_unit unit;               /* points to those three */
    lf_plan plans[2];           /* for one parity, and for both */
    lf_plan brief;              /* for short lists of sites, which are not worth tuning */
    lf_kernel *relatives[2][2]; /* those that have been needed, by `along_sets` and `device_complex` */
    void *violation;            /* a pinned int, once a user's kernel has been launched */
};

/* One launch's arguments, checked. */
typedef struct lf_call {
    struct {
        lf_geometry geometry;
        unsigned char rest[LF_MAX_FIELDS * (sizeof(lf_view) + sizeof(lf_set)) +
                           LF_MAX_PARAMETERS * sizeof(lf_complex) + sizeof(lf_axis)];
    } packed;
    lf_arg by_slot[LF_MAX_PARAMETERS];
    lf_parity parity;
    unsigned slices;
    unsigned places;    /* on the vector axis: members, or tiles of them */
    unsigned span;      /* the places that make one vector */
    size_t entries;     /* the vectors, or pairs of them, that each have their own results */
    size_t axis_offset; /* of the lf_axis within `rest` */
    size_t sums;        /* the accumulators of each entry and slice */
    bool wants_results, has_device_results, has_host_arrays;
    unsigned long long *own_sums; /* accumulators that are this call's alone, in place of the context's */
    bool is_counted;              /* a profile has seen another part of it */
} lf_call;

/* Replaces `kernel` by the relative that these arguments need, if any: one that runs along sets, or reads
 * complex scalars from the device, or both. Local. */
lf_status lf_kernel_for_call(lf_kernel **kernel, const lf_arg *by_slot);

/* Puts the kernel's name before the context's message, and gives LF_ERR_ARGUMENT. */
lf_status lf_kernel_refuse(const lf_kernel *kernel);
void lf_kernels_free(lf_lattice *lattice);

#endif
