/* The arguments of a launch. */
#ifndef LF_KERNEL_ARGS_H
#define LF_KERNEL_ARGS_H

#include <latforge/kernel.h>

/* The same real or complex scalar, read from that address on the device when the kernel runs. */
lf_arg lf_arg_on_device(lf_arg scalar, const void *address);

/* The kind of parameter that the argument is for. */
lf_arg_kind lf_arg_parameter_kind(const lf_arg *arg);

/* As the count of an array: the library's own caller answers for its length. */
#define LF_ANY_COUNT SIZE_MAX

static inline bool lf_arg_is_host_array(const lf_arg *arg)
{
    return arg->kind == LF_ARG_REAL_ARRAY || arg->kind == LF_ARG_COMPLEX_ARRAY ||
           arg->kind == LF_ARG_INTEGER_ARRAY;
}

static inline bool lf_arg_is_on_device(const lf_arg *arg)
{
    return lf_arg_parameter_kind(arg) != arg->kind && !lf_arg_is_host_array(arg);
}

/* The doubles in one value of a scalar or a result. */
static inline size_t lf_arg_doubles(const lf_arg *arg)
{
    const lf_arg_kind kind = lf_arg_parameter_kind(arg);
    return kind == LF_ARG_COMPLEX || kind == LF_ARG_COMPLEX_RESULT ? 2 : 1;
}

/* Refuses an argument on the device that has no room for so many values. The library's own addresses have no
 * owner, and are trusted. */
lf_status lf_arg_check_room(lf_context *context, const lf_arg *arg, size_t values);

/* Adds numbers to what the ranks compare at their next agreement check. */
void lf_note_reals(lf_context *context, const double *values, size_t count);

/* NULL if there is none. */
const lf_field *lf_args_first_field(const lf_arg *args);

#endif
