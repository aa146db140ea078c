/* Arguments that go by name, as a user's do. */
#ifndef LF_KERNEL_NAMED_H
#define LF_KERNEL_NAMED_H

#include "runtime/kernel/kernel.h"

/* The variant of `spec` that has the formats of the fields in `args`, and an expression's kinds of scalars.
 */
lf_status lf_kernel_for_fields(lf_lattice *lattice, lf_spec spec, const lf_arg *args, lf_kernel **kernel);

/* lf_kernel_from_args(), for a kernel that may have an `expression`. */
lf_status lf_kernel_for_args(const char *name, const char *options, const char *expression,
                             const lf_arg *args, lf_kernel **kernel);

/* Lists the arguments in the order of the variant's parameters, and refuses any that do not fit them. */
lf_status lf_args_sort(const lf_kernel *kernel, const lf_arg *args, lf_arg by_slot[LF_MAX_PARAMETERS]);

#endif
