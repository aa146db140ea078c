/* Kernels whose arguments are a struct, which the compiler checks. The build writes one such struct for each
 * signature and each entry of an expressions.json, into launchers.h:
 *
 *     - A field that the variant does not take is NULL, and so is a result that is not wanted.
 *     - If NAME_on_device is set, the kernel reads the scalar NAME from there when it runs.
 *     - An argument of each member is an array of `members`.
 *     - A scalar with a "shape" is an array on the host.
 *     - Options are in `with`.
 *
 * The formats of the fields and the options choose the variant. */
#ifndef LF_KERNEL_TYPED_H
#define LF_KERNEL_TYPED_H

#include "runtime/kernel/kernel.h"

/* Offsets are into the struct. */
typedef struct {
    const char *name;
    size_t offset;
} lf_typed_option;

typedef struct {
    const char *name;
    lf_arg_kind kind;
    bool is_each;
    size_t offset, device_offset;
} lf_typed_argument;

/* Describes the struct. Both lists end with a NULL name. */
typedef struct {
    const char *kernel, *expression;
    size_t members; /* its offset, or 0 if there is none */
    const lf_typed_option *options;
    const lf_typed_argument *arguments;
} lf_kernel_type;

/* The first field of `args` that is not NULL, or NULL. */
const lf_field *lf_typed_first_field(const lf_kernel_type *type, const void *args);

/* Finds the variant that fits `args`, and lists them in the order of its parameters. `lattice` is needed only
 * by a kernel that has no fields. */
lf_status lf_typed_resolve(const lf_kernel_type *type, const void *args, lf_lattice *lattice,
                           lf_kernel **kernel, lf_arg by_slot[LF_MAX_PARAMETERS]);

#endif
