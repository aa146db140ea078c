/* The arguments of a launch. */
#ifndef LF_KERNEL_ARGS_H
#define LF_KERNEL_ARGS_H

#include <latforge/kernel.h>

/* The same real or complex scalar, read from that address on the device when the kernel runs. */
lf_arg lf_arg_on_device(lf_arg scalar, const void *address);

/* The kind of parameter that the argument is for. */
lf_arg_kind lf_arg_parameter_kind(const lf_arg *arg);

/* NULL if there is none. */
const lf_field *lf_args_first_field(const lf_arg *args);

#endif
