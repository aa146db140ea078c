/* The launch of a kernel on all ranks: bind, exchange ghosts, run, and combine the sums. */
#ifndef LF_ALGEBRA_LAUNCH_H
#define LF_ALGEBRA_LAUNCH_H

#include "runtime/kernel/local.h"

/* Where and how a launch runs. Every member may be zero. */
typedef struct {
    lf_parity parity;        /* default: the signature's, or for an expression the sites of its fields */
    const lf_stream *stream; /* default: the context's */
    const int *skip; /* on the device. The launch does nothing if that is not zero when its turn comes */
    /* On the device. The results are added to these accumulators, and neither cleared nor fetched. Along
     * sets, each vector has its own. */
    unsigned long long *sums;
} lf_launch_site;

static inline lf_launch_site lf_on(lf_parity parity)
{
    return (lf_launch_site){.parity = parity};
}

/* Launches a kernel with its arguments in the order of its parameters. Spinors may be sets if its
 * signature says so, and it is still one launch. Collective. */
lf_status lf_launch(lf_kernel *kernel, const lf_arg *by_slot, lf_launch_site where);

/* The same for a struct of arguments. Spinors may always be sets, as in lf_launch_sets(). */
lf_status lf_launch_typed(const lf_kernel_type *type, const void *args, lf_launch_site where);

/* What launchers.h holds for each kernel. */
#define LF_DEFINE_LAUNCHERS(name)                                                                            \
    static inline lf_status lf_launch_##name(const lf_##name##_args *args, lf_launch_site where)             \
    {                                                                                                        \
        return lf_launch_typed(&lf_##name##_type, args, where);                                              \
    }                                                                                                        \
    static inline lf_status lf_launch_##name##_locally(const lf_##name##_args *args, lf_local_site where)    \
    {                                                                                                        \
        return lf_launch_locally(&lf_##name##_type, args, where);                                            \
    }

#endif
