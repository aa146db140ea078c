#include "cli/check/host_values.h"

bool host_is_real(lf_field_kind kind)
{
    return kind == LF_REAL || kind == LF_ALGEBRA;
}

int64_t host_record_size(const lf_field_params *field)
{
    return (int64_t)field->nc * (field->kind == LF_SPINOR ? field->ns : field->nc) -
           (field->kind == LF_ALGEBRA);
}

int64_t host_site_size(const lf_field_params *field)
{
    const bool has_four = field->kind == LF_LINKS || field->kind == LF_CLOVER || field->kind == LF_ALGEBRA;
    return host_record_size(field) * (has_four ? 4 : 1);
}

int64_t host_count(const lf_field *field)
{
    return (int64_t)lf_field_reals(field) / (host_is_real(lf_field_describe(field)->kind) ? 1 : 2);
}

lf_status host_load(lf_field *field, const cplx *values)
{
    const size_t count = lf_field_reals(field);
    if (!host_is_real(lf_field_describe(field)->kind))
        return lf_field_load(field, (const double *)values, count);
    SCRATCH(room, (int64_t)count);
    double *reals = (double *)room;
    for (size_t i = 0; i < count; i++)
        reals[i] = creal(values[i]);
    return lf_field_load(field, reals, count);
}

lf_status host_save(const lf_field *field, cplx *values)
{
    const size_t count = lf_field_reals(field);
    const lf_status status = lf_field_save(field, (double *)values, count);
    /* From the last, so that no real is overwritten before it has moved. */
    for (size_t i = host_is_real(lf_field_describe(field)->kind) ? count : 0; i-- > 0;)
        values[i] = ((const double *)values)[i];
    return status;
}
