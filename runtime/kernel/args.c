#include "runtime/kernel/args.h"

#include "runtime/kernel/scalars.h"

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

lf_arg lf_arg_real_array(const char *name, const double *values, size_t count)
{
    return (lf_arg){name, LF_ARG_REAL_ARRAY, {.array = {values, count}}};
}

lf_arg lf_arg_complex_array(const char *name, const lf_complex *values, size_t count)
{
    return (lf_arg){name, LF_ARG_COMPLEX_ARRAY, {.array = {values, count}}};
}

lf_arg lf_arg_integer_array(const char *name, const int64_t *values, size_t count)
{
    return (lf_arg){name, LF_ARG_INTEGER_ARRAY, {.array = {values, count}}};
}

/* A place beyond the array gets no address, which the launch refuses. */
static lf_arg device_argument(const char *name, lf_arg_kind kind, const lf_scalars *scalars, size_t at)
{
    return (lf_arg){
        name,
        kind,
        {.device = {scalars && at < scalars->count ? lf_scalars_data(scalars) + at : NULL, scalars}}};
}

lf_arg lf_arg_device_real(const char *name, const lf_scalars *scalars, size_t at)
{
    return device_argument(name, LF_ARG_DEVICE_REAL, scalars, at);
}

lf_arg lf_arg_device_complex(const char *name, const lf_scalars *scalars, size_t at)
{
    return device_argument(name, LF_ARG_DEVICE_COMPLEX, scalars, at);
}

lf_arg lf_arg_device_result(const char *name, lf_scalars *scalars, size_t at)
{
    return device_argument(name, LF_ARG_DEVICE_RESULT, scalars, at);
}

lf_arg lf_arg_device_complex_result(const char *name, lf_scalars *scalars, size_t at)
{
    return device_argument(name, LF_ARG_DEVICE_COMPLEX_RESULT, scalars, at);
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
                    {.device = {(double *)address, NULL}}};
}

lf_arg_kind lf_arg_parameter_kind(const lf_arg *arg)
{
    switch (arg->kind) {
    case LF_ARG_INTEGER_ARRAY:
        return LF_ARG_INTEGER;
    case LF_ARG_REAL_ARRAY:
    case LF_ARG_DEVICE_REAL:
        return LF_ARG_REAL;
    case LF_ARG_COMPLEX_ARRAY:
    case LF_ARG_DEVICE_COMPLEX:
        return LF_ARG_COMPLEX;
    case LF_ARG_DEVICE_RESULT:
        return LF_ARG_RESULT;
    case LF_ARG_DEVICE_COMPLEX_RESULT:
        return LF_ARG_COMPLEX_RESULT;
    default:
        return arg->kind;
    }
}

lf_status lf_arg_check_room(lf_context *context, const lf_arg *arg, size_t values)
{
    const lf_scalars *owner = arg->as.device.owner;
    const double *address = arg->as.device.address;
    const size_t needed = values * lf_arg_doubles(arg);
    if (!owner)
        return address ? LF_OK : LF_REFUSE(context, "the device scalars of \"%s\" are NULL", arg->name);
    if (owner->owned.context != context)
        return LF_REFUSE(context, "the device scalars of \"%s\" belong to another context", arg->name);
    const size_t room = address ? owner->count - (size_t)(address - lf_scalars_data(owner)) : 0;
    if (room < needed)
        return LF_REFUSE(context,
                         "\"%s\" needs %zu doubles, but its device scalars have %zu from its place on",
                         arg->name, needed, room);
    return LF_OK;
}

void lf_note_reals(lf_context *context, const double *values, size_t count)
{
    /* Adding 0 makes -0 agree with 0. */
    for (size_t i = 0; context->ranks.group && i < count; i++)
        lf_ranks_note(&context->ranks, &(double){values[i] + 0}, sizeof(double));
}
