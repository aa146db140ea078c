/* A launch on this rank alone, for the small kernels that pack ghosts or step a solver. It is not tuned. */
#ifndef LF_KERNEL_LOCAL_H
#define LF_KERNEL_LOCAL_H

#include "runtime/field/split.h"
#include "runtime/kernel/typed.h"

typedef struct {
    lf_parity parity;
    lf_site_list
        sites;       /* a launch on none only loads the code, and is collective unless that has been done */
    void *stream;    /* the backend's handle */
    const int *skip; /* as in lf_launch_site */
    /* For a kernel that has no fields. Its threads take the place of sites. */
    lf_lattice *lattice;
    void *state;
} lf_local_site;

/* The kernel is no stencil, and has no results and no arrays from the host. */
lf_status lf_launch_locally(const lf_kernel_type *type, const void *args, lf_local_site where);

/* The same for a kernel that reads `sums`, the accumulators of another launch. */
lf_status lf_launch_on_sums(const lf_kernel_type *type, const void *args, lf_local_site where,
                            unsigned long long *sums);

#endif
