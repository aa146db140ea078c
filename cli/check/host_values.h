/* A field's values as the references see them: complex numbers, site by site. Each real of a real field or of
 * an element of su(Nc) takes a whole one. */
#ifndef CLI_CHECK_HOST_VALUES_H
#define CLI_CHECK_HOST_VALUES_H

#include "cli/check/plain.h"

#include <latforge/latforge.h>

/* Whether all values of such a field are real. */
bool host_is_real(lf_field_kind kind);

/* The values in one spinor, matrix, number or element of su(Nc). */
int64_t host_record_size(const lf_field_params *field);

/* The values at one site of one vector. */
int64_t host_site_size(const lf_field_params *field);

/* The values in this rank's part of the field. */
int64_t host_count(const lf_field *field);

/* lf_field_load() and lf_field_save() of that many. */
lf_status host_load(lf_field *field, const cplx *values);
lf_status host_save(const lf_field *field, cplx *values);

#endif
