#include "runtime/kernel/args.h"

lf_arg lf_arg_field(const char *name, const lf_field *field)
{
    return (lf_arg){name, LF_ARG_FIELD, {.field = field}};
}

lf_arg lf_arg_real(const char *name, double value)
{
    return (lf_arg){name, LF_ARG_REAL, {.real = value}};
}

lf_arg lf_arg_complex(const char *name, lf_complex value)
{
    return (lf_arg){name, LF_ARG_COMPLEX, {.number = value}};
}

lf_arg lf_arg_integer(const char *name, int64_t value)
{
    return (lf_arg){name, LF_ARG_INTEGER, {.integer = value}};
}

lf_arg lf_arg_result(const char *name, double *result) /* NOLINT(readability-non-const-parameter) */
{
    return (lf_arg){name, LF_ARG_RESULT, {.result = result}};
}

lf_arg lf_arg_complex_result(const char *name, lf_complex *result)
{
    return (lf_arg){name, LF_ARG_COMPLEX_RESULT, {.result = (double *)result}};
}

lf_arg lf_arg_end(void)
{
    return (lf_arg){0};
}

const lf_field *lf_args_first_field(const lf_arg *args)
{
    for (; args && args->kind != LF_ARG_END; args++)
        if (args->kind == LF_ARG_FIELD && args->as.field)
            return args->as.field;
    return NULL;
}

lf_arg lf_arg_on_device(lf_arg scalar, const void *address)
{
    return (lf_arg){scalar.name,
                    scalar.kind == LF_ARG_COMPLEX ? LF_ARG_DEVICE_COMPLEX : LF_ARG_DEVICE_REAL,
                    {.result = (double *)address}};
}

lf_arg_kind lf_arg_parameter_kind(const lf_arg *arg)
{
    return arg->kind == LF_ARG_DEVICE_REAL      ? LF_ARG_REAL
           : arg->kind == LF_ARG_DEVICE_COMPLEX ? LF_ARG_COMPLEX
                                                : arg->kind;
}
